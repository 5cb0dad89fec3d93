# Each build runs in a folder of its own. Schema `main` is published; the others are not.
anes:
  target: build
  outputs:
    build:
      type: duckdb
      path: build.duckdb
      threads: 2
