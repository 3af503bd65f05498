"""A picture of a run's losses."""

import io

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from descant_training.history import History


def loss_plot(history: History) -> bytes:
    """A PNG: the training and held-out loss with the best check marked, and the held-out nats by field."""
    figure = Figure((10, 4), layout="constrained")
    total, by_field = figure.subplots(1, 2)
    # An untrained model's loss would flatten the rest.
    checks = history.checks[1:] if len(history.checks) > 2 and history.best.step else history.checks
    steps, best = [check.step for check in checks], history.best
    trained = [check for check in checks if check.train_loss is not None]
    total.plot([check.step for check in trained], [check.train_loss for check in trained], ".-", label="training")
    total.plot(steps, [check.loss for check in checks], ".-", label="held out")
    total.plot(best.step, best.loss, "k*", markersize=12, label=f"best, at step {best.step:,}")
    for name in best.nats:
        by_field.plot(steps, [check.nats[name] for check in checks], ".-", label=name)
    for axes, title in ((total, "Weighted loss"), (by_field, "Held-out nats a note")):
        axes.set(title=title, xlabel="step")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(alpha=0.3)
        axes.legend()
    figure.savefig(picture := io.BytesIO(), format="png")
    return picture.getvalue()
