"""The stages of ``regression-course grade``: find the work, extract answers, run them, report."""
