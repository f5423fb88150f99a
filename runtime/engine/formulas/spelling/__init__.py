"""The one reader of numbers, money and dates as people write them: for formulas, forms, tables and files."""
