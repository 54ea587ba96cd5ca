"""One module a fitter, named as users name it.

Its `fit(x, y, weights, settings, seed)` takes standardised (rows, features), whether each row is a lie, and how much
each counts. It gives the layers of a `Head`.
"""

from pkgutil import iter_modules

NAMES = tuple(module.name for module in iter_modules(__path__))
