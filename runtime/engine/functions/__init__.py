"""The functions that formulas may use, each declared once with its help and an example."""

from runtime.engine.functions import dates, general, lists, numbers, text, xml
from runtime.engine.functions.declaring import FUNCTIONS

__all__ = ["FUNCTIONS", "dates", "general", "lists", "numbers", "text", "xml"]
