"""Your own data."""

from helpers.key import Notes

NOTES = Notes(
    cut='Run "Build the pipelines" without reading it, but for the list of models. Ask everyone to '
    "bring a table of at least 50 rows, and offer `wage.csv` or `bikeshare.csv` to those who have "
    "none: each holds a leak. Private data should stay on the learner's own machine, and off "
    "Binder.",
    explorers=[
        "Ask which way each slider will move the prediction before anyone touches it. Then put "
        "one column at its lowest and another at its highest, and ask whether such a case could "
        "exist. The model answers all the same.",
    ],
    misconceptions=[
        "That the winning model is good because it won.",
        "That a model has one RMSE. It has one for a known subject, one for a new subject and one "
        "for the future.",
        "That a column's effect in the plot is what changing it would do.",
        "That a column of low importance has nothing to do with the target. The model may be "
        "getting the same news from another column.",
    ],
    discussion=[
        "Which of your columns would you not yet know when you need the prediction? What happens "
        "to the RMSE when you add it to `DROP`?",
        "Did the notebook find the subjects and the time in your table? Which of its cases will "
        "you face, and what would go wrong if you quoted the figure for another?",
        "What decision will rest on the prediction, and would it differ between the two ends of "
        "the interval?",
    ],
)
