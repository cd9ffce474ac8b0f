"""Reports: the folder that holds one, and the formats that it renders to from report.json alone."""
