"""In a child process, `import torch_npu` plugs in the make-believe board."""

import make_believe_board

make_believe_board.plug_in(setattr)
