from tests.kit.worlds import ROOT


def python_example(page, number=1):
    return (ROOT / "docs" / page).read_text().split("```python\n")[number].partition("```")[0]
