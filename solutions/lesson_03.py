"""Keras and PyTorch."""

import numpy as np

from helpers.key import Case, Exercise, Notes, Quiz


def standardised_points() -> list[Case]:
    rng = np.random.default_rng(3)
    x = rng.normal(size=12)
    x = (x - x.mean()) / x.std()
    return [
        (np.array([-1.0, -1, 1, 1]), np.array([2.0, 4, 6, 8])),
        (x, 3 - 4 * x + rng.normal(size=12)),
    ]


def least_squares(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.polyval(np.polyfit(x, y, 1), x)


VALIDATION_SPLIT = Quiz(
    "03/validation-split",
    "A table of house sales is sorted from cheapest to dearest. With `validation_split=0.25`, the "
    "training loss is small and the validation loss is enormous. What is the likeliest cause?",
    {
        "The model has memorised its training rows.": "That can open such a gap, but look first "
        "at *which* rows were held out.",
        "Keras held out the dearest quarter of the houses.": "`validation_split` takes the last "
        "rows, before any shuffling. The model never saw a dear house. Shuffle the table first.",
        "Keras drew an unlucky random quarter.": "There is no luck in it: `validation_split` "
        "always takes the last rows, even with `shuffle=True`.",
    },
    right="B",
)


# Exercise 1


def keras_line(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """`tanh` squeezes every output between -1 and 1. Once the neuron is pressed against that
    ceiling its gradient is almost zero, so the loss freezes. A regression's output needs no
    activation. Accuracy counts exact hits on a class, so it says nothing here; MAE does."""
    import keras

    keras.utils.set_random_seed(0)
    model = keras.Sequential([keras.Input(shape=(1,)), keras.layers.Dense(1)])
    model.compile(optimizer=keras.optimizers.SGD(0.25), loss="mse", metrics=["mae"])
    model.fit(x.reshape(-1, 1), y, epochs=25, batch_size=len(x), verbose=0)
    return model.predict(x.reshape(-1, 1), verbose=0).ravel()


def keeps_tanh(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """No prediction is above 1. A metric is only reported, so changing it cannot change the fit.
    What in the layer limits its output?"""
    import keras

    keras.utils.set_random_seed(0)
    model = keras.Sequential([keras.Input(shape=(1,)), keras.layers.Dense(1, activation="tanh")])
    model.compile(optimizer=keras.optimizers.SGD(0.25), loss="mse", metrics=["accuracy"])
    model.fit(x.reshape(-1, 1), y, epochs=25, batch_size=len(x), verbose=0)
    return model.predict(x.reshape(-1, 1), verbose=0).ravel()


def tries_relu(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """`relu` turns every negative total into 0, and those rows then give no gradient. Any
    activation bends the line, so use none."""
    import keras

    keras.utils.set_random_seed(0)
    model = keras.Sequential([keras.Input(shape=(1,)), keras.layers.Dense(1, activation="relu")])
    model.compile(optimizer=keras.optimizers.SGD(0.25), loss="mse")
    model.fit(x.reshape(-1, 1), y, epochs=25, batch_size=len(x), verbose=0)
    return model.predict(x.reshape(-1, 1), verbose=0).ravel()


ACTIVATION = Exercise(
    "03/activation",
    keras_line,
    starter=keeps_tanh,
    cases=standardised_points,
    mistakes=[keeps_tanh, tries_relu],
    hints=[
        "Which part of a neuron did we leave out to get `b + w * x`?",
        'Delete the `activation` argument, and change the metric to `"mae"`.',
    ],
    tolerance=1e-3,
)


# Exercise 2


def keras_any_units(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """RMSprop moves each weight by about 0.001 a step, so a slope of 200 is some 200,000 steps
    away. Standardising gives every data set the same round bowl, in which SGD at a rate of 0.25
    halves the distance to the answer with each step."""
    import keras

    Z = ((x - x.mean()) / x.std()).reshape(-1, 1)
    t = (y - y.mean()) / y.std()
    keras.utils.set_random_seed(0)
    model = keras.Sequential([keras.Input(shape=(1,)), keras.layers.Dense(1)])
    model.compile(optimizer=keras.optimizers.SGD(0.25), loss="mse")
    model.fit(Z, t, epochs=25, batch_size=len(Z), verbose=0)
    return y.mean() + y.std() * model.predict(Z, verbose=0).ravel()


def stops_early(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The weight has hardly left its random start. Standardise `x` and `y`, and choose an optimizer
    that takes real strides."""
    import keras

    keras.utils.set_random_seed(0)
    model = keras.Sequential([keras.Input(shape=(1,)), keras.layers.Dense(1)])
    model.compile(optimizer="rmsprop", loss="mse")
    model.fit(x.reshape(-1, 1), y, epochs=20, batch_size=len(x), verbose=0)
    return model.predict(x.reshape(-1, 1), verbose=0).ravel()


def stays_standardised(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The fit is right, but these predictions are still in standard deviations. Turn them back into
    the units of `y`."""
    return (least_squares(x, y) - y.mean()) / y.std()


def forgets_the_mean(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Every prediction is too low by the mean of `y`. You took it off before training, so add it
    back."""
    return least_squares(x, y) - y.mean()


def keeps_rmsprop(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The scaling is right, but `"rmsprop"` still takes tiny steps. On a round bowl, plain SGD can
    take long ones."""
    return y.mean() + y.std() * stops_early((x - x.mean()) / x.std(), (y - y.mean()) / y.std())


STOPPED_EARLY = Exercise(
    "03/stopped-early",
    keras_any_units,
    starter=stops_early,
    cases=lambda: [
        (np.array([1.0, 2, 3, 4]), np.array([200.0, 400, 600, 800])),
        (np.array([1990.0, 2000, 2005, 2020, 2024]), np.array([9.5, 7, 7.5, 3, 2])),
    ],
    mistakes=[stops_early, stays_standardised, forgets_the_mean, keeps_rmsprop],
    hints=[
        "No single learning rate suits all units. What makes every data set look alike?",
        "Standardise `x` and `y`, train with `keras.optimizers.SGD(0.25)`, and scale the "
        "predictions back.",
    ],
    tolerance=2e-3,
)


# Exercise 3


def by_hand(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """ "Double" and "Float" are PyTorch's names for 64-bit and 32-bit numbers, and a layer will not
    mix them. A "leaf" is a tensor that autograd is watching, and it may be changed only under
    `no_grad`. A prediction carries its record with it until you `detach` it."""
    import torch

    inputs = torch.tensor(x, dtype=torch.float32).reshape(-1, 1)
    targets = torch.tensor(y, dtype=torch.float32).reshape(-1, 1)
    torch.manual_seed(0)
    model = torch.nn.Linear(1, 1)
    for _ in range(40):
        model.zero_grad()
        torch.mean((model(inputs) - targets) ** 2).backward()
        with torch.no_grad():
            for parameter in model.parameters():
                parameter -= 0.25 * parameter.grad  # type: ignore[operator, misc]
    return model(inputs).detach().numpy().ravel()


def mixes_precisions(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """ "Double" means 64-bit numbers, which is what NumPy gave you. "Float" means 32-bit, which is
    what the layer holds. Make `inputs` the way that `targets` is made."""
    import torch

    inputs = torch.tensor(x).reshape(-1, 1)
    targets = torch.tensor(y, dtype=torch.float32).reshape(-1, 1)
    torch.manual_seed(0)
    model = torch.nn.Linear(1, 1)
    for _ in range(40):
        model.zero_grad()
        torch.mean((model(inputs) - targets) ** 2).backward()
        for parameter in model.parameters():
            parameter -= 0.25 * parameter.grad  # type: ignore[operator, misc]
    return model(inputs).numpy().ravel()


def records_the_update(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """One down. A "leaf Variable" is a parameter that autograd is watching, and `-=` is the
    "in-place operation". Tell PyTorch not to record the update."""
    import torch

    parameter = torch.zeros(1, requires_grad=True)
    parameter -= 1
    return x


def forgets_to_detach(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """This is the last of the three messages. The predictions still carry autograd's record, which
    NumPy cannot hold. The message itself says what to call."""
    import torch

    return torch.zeros(1, requires_grad=True).numpy()


def only_renames(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The model has not moved from its random start. `parameter = parameter - ...` silences the
    error, but makes a new tensor that the model never sees. Keep `-=`, and put it under
    `torch.no_grad()`."""
    import torch

    torch.manual_seed(0)
    inputs = torch.tensor(x, dtype=torch.float32).reshape(-1, 1)
    return torch.nn.Linear(1, 1)(inputs).detach().numpy().ravel()


THREE_ERRORS = Exercise(
    "03/three-errors",
    by_hand,
    starter=mixes_precisions,
    cases=standardised_points,
    mistakes=[mixes_precisions, records_the_update, forgets_to_detach, only_renames],
    hints=[
        "Try `by_hand(np.array([-1.0, 1.0]), np.array([2.0, 6.0]))` in a new cell.",
        "The faults are in the making of `inputs`, in the update, and in the last line.",
        "You need `dtype=torch.float32`, `with torch.no_grad():` and `.detach()`.",
    ],
    tolerance=1e-3,
)


# Exercise 4


def never_settles(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """`backward` adds to the stored gradient. Without `zero_grad`, each step uses the sum of all
    the gradients so far. That is momentum with μ = 1: a ball with no friction, which rolls through
    the bottom and up the other side for ever."""
    import torch

    inputs = torch.tensor(x, dtype=torch.float32).reshape(-1, 1)
    targets = torch.tensor(y, dtype=torch.float32).reshape(-1, 1)
    torch.manual_seed(0)
    model = torch.nn.Linear(1, 1)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.05)
    for _ in range(150):
        optimizer.zero_grad()
        loss = torch.mean((model(inputs) - targets) ** 2)
        loss.backward()
        optimizer.step()
    return model(inputs).detach().numpy().ravel()


def never_wipes(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradients are still piling up from one step to the next. They must be wiped on every turn
    of the loop."""
    import torch

    inputs = torch.tensor(x, dtype=torch.float32).reshape(-1, 1)
    targets = torch.tensor(y, dtype=torch.float32).reshape(-1, 1)
    torch.manual_seed(0)
    model = torch.nn.Linear(1, 1)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.05)
    for _ in range(150):
        loss = torch.mean((model(inputs) - targets) ** 2)
        loss.backward()
        optimizer.step()
    return model(inputs).detach().numpy().ravel()


def wipes_before_stepping(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The model has not moved from its random start. If you wipe the gradient between `backward`
    and `step`, there is nothing left to step with."""
    import torch

    torch.manual_seed(0)
    inputs = torch.tensor(x, dtype=torch.float32).reshape(-1, 1)
    return torch.nn.Linear(1, 1)(inputs).detach().numpy().ravel()


NEVER_SETTLES = Exercise(
    "03/never-settles",
    never_settles,
    starter=never_wipes,
    cases=standardised_points,
    mistakes=[never_wipes, wipes_before_stepping],
    hints=[
        "Print `model.bias.grad` at each step. Is it the gradient of *this* step's loss?",
        "A training loop has four jobs: wipe, score, `backward`, `step`. Count these.",
    ],
    tolerance=1e-3,
)


# Exercise 5


def flat_line(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The predictions had shape `(n, 1)` and the targets `(n,)`, so their difference was a table
    comparing every prediction with every target. The one number closest to all the targets at once
    is their mean. `mse_loss` warns about this mismatch; a hand-written loss cannot."""
    import torch

    inputs = torch.tensor(x, dtype=torch.float32).reshape(-1, 1)
    targets = torch.tensor(y, dtype=torch.float32).reshape(-1, 1)
    model = torch.nn.Linear(1, 1)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.25)
    for _ in range(40):
        optimizer.zero_grad()
        loss = torch.mean((model(inputs) - targets) ** 2)
        loss.backward()
        optimizer.step()
    return model(inputs).detach().numpy().ravel()


def compares_every_pair(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Every prediction is the mean of `y`, and no amount of training will change that. Print the
    shape of `model(inputs) - targets`."""
    import torch

    inputs = torch.tensor(x, dtype=torch.float32).reshape(-1, 1)
    targets = torch.tensor(y, dtype=torch.float32)
    model = torch.nn.Linear(1, 1)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.25)
    for _ in range(40):
        optimizer.zero_grad()
        loss = torch.mean((model(inputs) - targets) ** 2)
        loss.backward()
        optimizer.step()
    return model(inputs).detach().numpy().ravel()


def flattens_the_inputs(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The shapes do need to match, but the layer wants its inputs as a column, one row for each
    point. Change the targets instead."""
    import torch

    return torch.nn.Linear(1, 1)(torch.tensor(x, dtype=torch.float32))


FLAT_LINE = Exercise(
    "03/flat-line",
    flat_line,
    starter=compares_every_pair,
    cases=standardised_points,
    mistakes=[compares_every_pair, flattens_the_inputs],
    hints=[
        "When a result is strange, print the shapes.",
        "What did a flat array minus a column give in lesson 0?",
    ],
    tolerance=1e-3,
)

SEEDS = Quiz(
    "03/seeds",
    "You train the same line twice, with the full batch and different random seeds, and get "
    "clearly different slopes. What does that tell you?",
    {
        "At least one run has not converged.": "The bowl has one bottom, and the seed only picks "
        "the start. Runs that have arrived agree, which makes this a useful test.",
        "The runs found two different dips in the loss.": "A deep network can have many. The "
        "squared error of a line is a single bowl.",
        "Nothing: neural networks are random.": "The start is random, but here the destination is "
        "not. There is one least-squares line.",
    },
    right="A",
)

WHICH_TOOL = Quiz(
    "03/which-tool",
    "You have 50,000 rows and 20 columns, and you want the least-squares fit. What do you use?",
    {
        "Keras, because many epochs will refine the fit further.": "One neuron is the same model. "
        "At best it ties, after some tuning.",
        "PyTorch on a graphics card, because the table is large.": "A million numbers is small. "
        "The exact solution would be ready before PyTorch had been imported.",
        "scikit-learn, because it solves for the fit directly.": "`LinearRegression` is exact, "
        "takes a fraction of a second, and has no learning rate to get wrong.",
    },
    right="C",
)

NOTES = Notes(
    cut='Skip "The same steps", and share exercises 3 to 5 among three groups who report back.',
    explorers=[
        "Show epochs 0, 5 and 10, then sweep to 1,000. Ask what another thousand would do.",
        "Compare 0, 0.3, 0.9 and 0.99. Ask why the last is worse, before exercise 4 tries μ = 1.",
    ],
    misconceptions=[
        "That a poor fit shows a poor library, when training merely stopped early.",
        "That code with no error message and a falling loss must be right.",
        "That `validation_split` picks rows at random.",
    ],
    discussion=[
        "Which of today's bugs would you have noticed on data whose answer you did not know?",
        "The slow line fits the ten points fairly well. Where would its errors be largest?",
    ],
)
