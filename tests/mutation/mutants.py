"""Every way to change a function by one small edit."""

import ast
from copy import deepcopy

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add, ast.Div],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv, ast.Sub],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.Lt: [ast.LtE, ast.Gt, ast.NotEq],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq, ast.LtE],
    ast.NotEq: [ast.Eq, ast.Gt],
    ast.And: [ast.Or],
}
# Names that a learner may take for one another.
FAMILIES = [
    "mean sum median max",
    "nanmedian nanmean median",
    "std var",
    "ptp std max",
    "min max",
    "argmin argmax",
    "minimum maximum",
    "nlargest nsmallest",
    "ceil floor round",
    "log log10 log1p",
    "exp expm1",
    "abs square sign",
    "all any",
    "zeros ones",
    "hstack vstack",
    "transform fit_transform",
    "fit partial_fit",
    "mse_loss l1_loss",
    "StandardScaler MinMaxScaler RobustScaler",
    "LinearRegression Ridge Lasso",
    "GammaRegressor PoissonRegressor",
    "neg_mean_squared_error neg_root_mean_squared_error neg_mean_absolute_error",
    "mse mae",
    "linear constant continue periodic",
]
IMPORTS = """
from collections.abc import Callable
import numpy as np
import pandas as pd
from sklearn.linear_model import GammaRegressor, Lasso, LinearRegression, PoissonRegressor, Ridge
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler
"""


def relatives(name):
    found = [other for family in FAMILIES if name in family.split() for other in family.split()]
    return [other for other in dict.fromkeys(found) if other != name]


def expression(source):
    return ast.parse(source, mode="eval").body


def changed(node, **fields):
    return type(node)(**{**dict(ast.iter_fields(node)), **fields})


def edits(node, variables):
    """What might stand in this node's place."""
    match node:
        case ast.BinOp(left, op, right):
            yield from (changed(node, op=other()) for other in OPERATORS.get(type(op), []))
            yield from [left, right, changed(node, left=right, right=left)]
            if isinstance(op, ast.Pow):
                yield expression(f"abs({ast.unparse(left)})")
            if isinstance(op, ast.Sub):
                yield expression(f"abs({ast.unparse(node)})")
            if isinstance(right, ast.BinOp):  # lost brackets
                yield changed(right, left=changed(node, right=right.left))
            if isinstance(left, ast.BinOp):
                yield changed(left, right=changed(node, left=left.right))
        case ast.AugAssign(op=op) | ast.BoolOp(op=op):
            yield from (changed(node, op=other()) for other in OPERATORS.get(type(op), []))
            yield from getattr(node, "values", [])
        case ast.Compare(ops=[op]):
            yield from (changed(node, ops=[other()]) for other in OPERATORS.get(type(op), []))
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):
            yield from (expression(repr(other)) for other in [value - 1, value + 1])
        case ast.Constant(float(value)):
            yield from map(ast.Constant, [value / 2, value * 2, value**0.5, value or 1.0])
        case ast.Constant(str(value)):
            yield from map(ast.Constant, relatives(value))
        case ast.Name(name, ast.Load()):
            others = variables if name in variables else relatives(name)
            yield from (changed(node, id=other) for other in others)
        case ast.Attribute(value, attribute, ast.Load()):
            yield from (changed(node, attr=other) for other in relatives(attribute))
            yield value
        case ast.Subscript(value, _, ast.Load()):
            yield value
        case ast.Tuple([first, second], ast.Load()) | ast.List([first, second], ast.Load()):
            yield changed(node, elts=[second, first])
        case ast.Call():
            yield from _call_edits(node)
        case ast.Expr() | ast.Assign():
            yield ast.Pass()


def _call_edits(call):
    name, arguments = ast.unparse(call.func).rpartition(".")[2], call.args
    yield from arguments[:1]
    if isinstance(call.func, ast.Attribute):
        yield call.func.value
    if len(arguments) >= 2:
        yield changed(call, args=[arguments[1], arguments[0], *arguments[2:]])
    for keyword in call.keywords:
        yield changed(call, keywords=[other for other in call.keywords if other is not keyword])
    if name == "len":
        yield expression(f"{ast.unparse(call)} - 1")
    if name in ("std", "var"):
        yield changed(call, keywords=[*call.keywords, ast.keyword("ddof", ast.Constant(1))])


def _places(node):
    """Each node below this one, with the list or the node that holds it, and its key there."""
    for field, value in ast.iter_fields(node):
        if field in ("annotation", "returns"):
            continue
        children = enumerate(value) if isinstance(value, list) else [(field, value)]
        for key, child in children:
            if isinstance(child, ast.AST):
                yield (value if isinstance(value, list) else vars(node)), key, child
                yield from _places(child)


def mutants(source):
    """The source of a function in a standard layout, and then that of each distinct mutant."""
    tree = ast.parse(source).body[0]
    stored = [n for n in ast.walk(tree) if isinstance(getattr(n, "ctx", None), ast.Store)]
    variables = [n.arg for n in ast.walk(tree) if isinstance(n, ast.arg)]
    variables = list(dict.fromkeys(variables + [n.id for n in stored if isinstance(n, ast.Name)]))
    found = dict.fromkeys([ast.unparse(tree)])
    for holder, key, node in list(_places(tree)):
        for edit in edits(deepcopy(node), variables):
            holder[key] = edit
            found[ast.unparse(ast.fix_missing_locations(tree))] = None
        holder[key] = node
    return list(found)
