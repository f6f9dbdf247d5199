"""What Python's commonest complaints mean, in a beginner's words."""

import re

# The first pattern that matches "ErrorName: its message" chooses the advice.
_ADVICE = {
    r"^NameError": "Python does not know that name. Check its spelling, import it in this cell, "
    "or use one of the function's own arguments.",
    r"^UnboundLocalError": "That variable is used before the function has given it a value. Set "
    "it first, above any loop or `if`.",
    r"bitwise_xor|for \^": "In Python a power is written `**`, not `^`.",
    r"^(Type|Attribute)Error.*(method|function)'": "A method is missing its brackets: write "
    "`x.mean()`, not `x.mean`.",
    r"missing 1 required positional argument: '(self|X|y)'": "Make the model before you use it: "
    "`LinearRegression().fit(X, y)`, with brackets after its name.",
    r"object is not callable": "Round brackets call a function, and this is not one. Multiply "
    "with `*`, pick an item with `[...]`, and write `.shape` or `.coef_` with no brackets.",
    r"Expected 2D|2-dimensional container": "Make it a column, with `.reshape(-1, 1)`.",
    r"expected 1D vector": "`np.polyfit` wants flat arrays, and not columns.",
    r"truth value of an? (array|Series)": "`if`, `and`, `or`, `max` and `min` want one value, "
    "and were given a whole array. For arrays use `np.where`, `&`, `|` and `np.maximum`.",
    r"(length-1|size-1|0-dimensional) arrays can be converted": "That works on one number only, as "
    "`float`, `int` and the `math` module do. For a whole array use NumPy, such as `np.log`.",
    r"^TypeError.*(operand type.*'list'|multiply sequence|concatenate list)"
    r"|'list' object has no attribute": "That is a plain list, which does no arithmetic and has "
    "no NumPy methods. Wrap it in `np.array(...)`.",
    r"'NoneType'": "Something here is `None`. Methods such as `.sort()` and `.append()` change "
    "a list where it stands, and return nothing.",
    r"be interpreted as an integer|indices must be integers|only integers, slices": "A position "
    "or a count must be a whole number. Divide with `//`, or convert with `int(...)`.",
    r"values to unpack|cannot unpack": "The names on the left of `=` do not match the number of "
    "things on its right. Print the right side.",
    r"matmul|not aligned|cannot be multiplied": "In `A @ B`, the columns of `A` must be as many as "
    "the rows of `B`. Print both shapes: is one the wrong way round, or a column short?",
    r"be broadcast|inconsistent numbers|same length|Incompatible dimensions|must match|not match"
    r"|same number of dimensions": "Two arrays that must line up have different shapes. Print the "
    "`.shape` of each one in that line.",
    r"features, but \w+ is expecting": "The model is asked about other columns than it was fitted "
    "on. Prepare new rows in exactly the same way as the training rows.",
    r"^NotFittedError|no attribute '\w+_'": "Call `.fit(...)` on it first. In a class of your own, "
    "check that `fit` stores that name on `self`.",
    r"SVD did not converge": "A `nan` or `inf` has reached the fit. Look for a division by zero, "
    "or the root or log of a negative number.",
    r"contains NaN|contains infinity": "A missing or infinite value has reached the model.",
    r"non-empty vector|0 sample\(s\)": "No rows reached the fit. Print the mask that picks them: "
    "does your loop start too early?",
    r"Singular matrix": "Some of its columns repeat what the others say, so it has no inverse.",
    r"^IndexError": "A position lies outside the array. Positions start at 0; print its `.shape`.",
    r"^KeyError": "There is no column or key of that name. Check its spelling.",
    r"^AttributeError": "It has no such attribute. Check the spelling, and print its `type(...)`.",
    r"^ZeroDivisionError": "Work out which value in that line is zero for this input.",
    r"": "Call your function on this input in a new cell, and print what that line uses.",
}


def advice_on(complaint: str) -> str:
    return next(advice for sign, advice in _ADVICE.items() if re.search(sign, complaint))
