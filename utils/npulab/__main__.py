import sys

from npulab.cli import main

sys.exit(main())
