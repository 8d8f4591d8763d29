# Hooks for https://pre-commit.com. They run the graphdef-ls that is on PATH.
- id: graphdef-ls-lint
  name: graphdef-ls lint
  description: Check TensorFlow graphs for faults
  entry: graphdef-ls lint --force-exclude
  language: system
  files: (?i)\.(pbtxt|pbtext|pb\.txt|txtpb|textproto|textpb)$
  require_serial: true
- id: graphdef-ls-format
  name: graphdef-ls format
  description: Format TensorFlow graphs
  entry: graphdef-ls format --force-exclude
  language: system
  files: (?i)\.(pbtxt|pbtext|pb\.txt|txtpb|textproto|textpb)$
