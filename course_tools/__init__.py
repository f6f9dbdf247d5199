"""The ``regression-course`` command. Start reading at `cli`."""
