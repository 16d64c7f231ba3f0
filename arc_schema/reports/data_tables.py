from arc_schema.reports.dataframes import Tables, dataframes

__all__ = ["Tables", "dataframes"]
