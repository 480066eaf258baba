title: "npulab: fast Triton kernels on Ascend NPUs"
author: npulab
copyright: "2026"

# Our extension runs the cells: in parallel, once a language, with a cache. See docs/writing.md.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [attrs_block, colon_fence, deflist, dollarmath]

latex:
  use_jupyterbook_latex: false

sphinx:
  recursive_update: true
  config:
    # Jupyter Book's own list, less sphinx_thebe, which loads a script from another host.
    extensions:
      - sphinx_togglebutton
      - sphinx_copybutton
      - myst_nb
      - jupyter_book
      - sphinx_comments
      - sphinx_external_toc
      - sphinx_design
      - sphinx_book_theme
      - npulab.course.site.extension
    language: en
    html_math_renderer: mathml
    html_copy_source: false
    html_use_index: false
    nb_render_error_lexer: myst-ansi
    nb_merge_streams: true
    nb_render_markdown_format: myst
    html_context:
      default_mode: auto
    html_theme_options:
      navbar_persistent: []
      use_download_button: false
      use_fullscreen_button: false
      article_header_end: [header_links.html, article-header-buttons.html]
      footer_content_items: []
      show_toc_level: 2
