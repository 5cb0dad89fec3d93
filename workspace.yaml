# `dagster dev` serves the study that ANES_STUDY names, or else the demo.
load_from:
  - python_module:
      module_name: anes_platform.defs.definitions
      attribute: definitions
      location_name: anes
