from testkit.worlds import ROOT


def python_example(page):
    return (ROOT / "docs" / page).read_text().partition("```python\n")[2].partition("```")[0]
