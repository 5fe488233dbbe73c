# Read by Airbyte's standard tests, `airbyte-cdk connector test`, which integration_tests/acceptance.py runs in a copy.
# `make acceptance-live` uses secrets/config.json. `make test` never opens that file: its copy gets a config for the
# sandbox, and it reads the empty_streams too.
# The standard tests have no incremental section. The project's own tests cover state.
connector_image: source-admob:dev
test_strictness_level: high
acceptance_tests:
  spec:
    tests:
      - config_path: secrets/config.json
  connection:
    tests:
      - config_path: secrets/config.json
        status: succeed
      - config_path: integration_tests/invalid_config.json
        status: failed
  discovery:
    tests:
      - config_path: secrets/config.json
  basic_read:
    tests:
      - config_path: secrets/config.json
        empty_streams:
          - name: campaign_reports
            bypass_reason: It is empty for an account with no campaigns.
          - name: mediation_groups
            bypass_reason: Google grants this list to few accounts.
          - name: ad_unit_mappings
            bypass_reason: Google grants this list to few accounts.
