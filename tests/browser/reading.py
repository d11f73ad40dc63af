"""What a reader meets in a report, and in which order."""

import re


def finding(page):
    """Return the report's first finding: two or three sentences, before any table or figure."""
    first = page.locator(".finding, table, figure, .terms").first
    assert first.get_attribute("class") == "finding"
    text = first.inner_text()
    assert len(re.findall(r"\.(?: |$)", text)) in (2, 3), text
    return text


def assert_explained_before_use(page, symbols):
    """Each symbol is in the first list of terms, and is not used above that list."""
    terms = page.locator(".terms").first
    assert set(symbols) <= set(terms.locator("dt").all_inner_texts())
    above, found, _ = page.inner_text("body").partition(terms.inner_text())
    assert found
    assert not [symbol for symbol in symbols if symbol in above]
