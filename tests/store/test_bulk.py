"""Writing and reading rows in bulk."""

import duckdb
import numpy as np
import pytest

from copylab.store import bulk, results
from copylab.store.database import Database
from support import PAIRS, import_pairs


def test_lines_are_read_in_order_however_they_are_stored(lab):
    import_pairs(lab, "c")
    db = Database(lab.path)
    with db.write() as connection:
        connection.execute(
            """CREATE TEMP TABLE backwards AS FROM store.segment ORDER BY line DESC;
               DELETE FROM store.segment; INSERT INTO store.segment FROM backwards"""
        )
    assert db.rows("SELECT line FROM store.segment LIMIT 1") == [(len(PAIRS),)]
    rows = bulk.read_all(db, "segment", results.named(db, "corpus", "c"), "source, line")
    assert rows.to_pydict() == {
        "source": [source for source, _ in PAIRS],
        "line": list(range(1, len(PAIRS) + 1)),
    }


def test_a_failed_write_leaves_no_way_of_compressing_turned_off(lab):
    import_pairs(lab, "c")
    db = Database(lab.path)
    with pytest.raises(duckdb.ConversionException), bulk.Appender(db, "label", 99) as labels:
        labels.add(line=np.array([1e300]))
    assert db.rows("SELECT current_setting('disabled_compression_methods')") == [("",)]
