from arc_schema.reports.score_tables import print_csv, print_report
from arc_schema.reports.table_printer import dollars
from arc_schema.reports.table_printer import print_table as print_plain

__all__ = ["dollars", "print_csv", "print_plain", "print_report"]
