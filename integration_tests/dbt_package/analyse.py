"""Run by zetasql's Python: takes a JSON file of raw tables and BigQuery statements, and prints the refusals.

A statement with a name makes a table of that name, with the types that the analyser gives its columns.
"""

import json
import re
import sys
from pathlib import Path

from google.protobuf.internal import api_implementation
from zetasql.api import Analyzer, CatalogBuilder, TableBuilder
from zetasql.core.exceptions import ZetaSQLError
from zetasql.types import AnalyzerOptions, LanguageOptions, ProductMode, TypeKind, ZetaSQLBuiltinFunctionOptions

# The tree of a long query is deeper than protobuf's default limit.
api_implementation._c_module.SetAllowOversizeProtos(True)
sys.setrecursionlimit(20_000)

language = LanguageOptions.maximum_features()
language.product_mode = ProductMode.PRODUCT_EXTERNAL
given = json.loads(Path(sys.argv[1]).read_bytes())
tables = {
    name: {column: TypeKind[f"TYPE_{kind.upper()}"] for column, kind in columns.items()}
    for name, columns in given["tables"].items()
}


def analyse(sql):
    catalog = CatalogBuilder("studio").with_builtin_functions(ZetaSQLBuiltinFunctionOptions(language_options=language))
    for name, columns in tables.items():
        table = TableBuilder(name)
        for column, kind in columns.items():
            table.add_column(column, kind)
        catalog.add_table(table.build())
    unqualified = re.sub(r"`studio`\.`\w+`\.", "", sql)
    return Analyzer(AnalyzerOptions(language_options=language), catalog.build()).analyze_statement(unqualified)


refusals = []
for name, sql in given["statements"]:
    try:
        statement = analyse(sql)
    except ZetaSQLError as error:
        refusals.append([name or sql, str(error)])
        continue
    if name:
        tables[name] = {column.name: column.column.type.type_kind for column in statement.output_column_list}
types = {name: {column: TypeKind(kind).name for column, kind in columns.items()} for name, columns in tables.items()}
json.dump({"refusals": refusals, "types": types}, sys.stdout)
