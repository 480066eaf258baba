import inspect


def line_of(kernel, text):
    """The number of the one line of a jit function that holds `text`."""
    lines, first = inspect.getsourcelines(kernel.fn)
    (number,) = [first + i for i, line in enumerate(lines) if text in line]
    return number
