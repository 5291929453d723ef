"""Tables, plots and the HTML page."""


def write_report(folders, page):
    pass
