"""The stages of ``regression-course grade``.

1. Whose work is it? `uploads` reads the tree, and `submissions` sorts it into `students`, by the
   names that `schemes` knows and by what `folders` can tell.
2. What did they answer? `cells`, `statements`, `dependencies` and `answers`.
3. Is it right? `marker` hands `jobs` to `runners`, and keeps the `marks` in a `record`.
4. `results` go into the `table` and the `reports`, at the paths in `outputs`.
"""
