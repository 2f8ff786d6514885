"""Reads {rows, queries} as JSON, then answers each later line with one timed pass over the queries."""

import json
import sqlite3
import sys
import time

SEARCH = "SELECT rowid FROM files WHERE files MATCH ? ORDER BY bm25(files, 2, 2, 2, 1) LIMIT 10"

job = json.loads(sys.stdin.readline())
db = sqlite3.connect(":memory:")
db.execute("CREATE VIRTUAL TABLE files USING fts5(title, about, tags, body, content='', tokenize=porter)")
db.executemany("INSERT INTO files (rowid, title, about, tags, body) VALUES (?, ?, ?, ?, ?)", job["rows"])
db.execute("INSERT INTO files (files) VALUES ('optimize')")
db.commit()


def search(query):
    match = " OR ".join(f'"{word}"' for word in query.split())
    start = time.perf_counter()
    rows = db.execute(SEARCH, (match,)).fetchall()
    return {"ms": (time.perf_counter() - start) * 1000, "rows": [row for (row,) in rows]}


print("ready", flush=True)
for _ in sys.stdin:
    print(json.dumps([search(query) for query in job["queries"]]), flush=True)
