from runtime.engine.formulas.spelling.typed import Unclear, read_date, read_number

__all__ = ["Unclear", "read_date", "read_number"]
