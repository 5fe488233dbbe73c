name: Bug report
description: A sync fails, a figure is wrong, or `admob doctor` asks you to report something.
body:
  - type: markdown
    attributes:
      value: >-
        This report will be public. Never paste a config or a token. A sync's log has publisher ids and amounts, so
        remove those from any part that you quote.
  - type: textarea
    id: what-happened
    attributes:
      label: What happened
      description: What you ran, what you expected and what you got.
    validations:
      required: true
  - type: dropdown
    id: how-you-run-it
    attributes:
      label: How you run it
      options:
        - The admob command
        - Airbyte, with the image
        - Airbyte, with the Builder edition
        - The Singer tap
        - The dbt package alone
    validations:
      required: true
  - type: textarea
    id: doctor
    attributes:
      label: Output of `admob doctor`
      description: >-
        Run `admob doctor --config FILE` with the same config, and paste all of its output. It only reads, and prints
        no token, id, name or amount. docs/doctor.md says how to install it.
      render: text
