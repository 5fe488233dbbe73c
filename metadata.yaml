metadataSpecVersion: "1.0"
data:
  name: Google AdMob
  definitionId: ee8a053b-ab99-4726-9052-9c34806e5c2f
  connectorType: source
  connectorSubtype: api
  # Not published. Put your registry in front of the name when you push the image.
  dockerRepository: source-admob
  dockerImageTag: 0.4.0
  documentationUrl: https://developers.google.com/admob/api
  githubIssueLabel: source-admob
  icon: icon.svg
  license: MIT
  releaseStage: alpha
  supportLevel: community
  allowedHosts:
    hosts:
      - admob.googleapis.com
      - oauth2.googleapis.com
  # The connector waits out a quota for up to 15 minutes, and then a slow reply may take 40 by default.
  maxSecondsBetweenMessages: 10800
  suggestedStreams:
    streams:
      - accounts
      - apps
      - ad_units
      - ad_sources
      - network_reports
      - mediation_reports
      - daily_totals
      - report_days
  releases:
    breakingChanges:
      0.2.0:
        message: >-
          A report row's id is now its place in its day, and withdrawn rows get tombstones. Refresh the source's schema
          and select report_days. The next sync sends every day again and withdraws the old ids, so no reset is needed.
          First, drop any table that 0.1.0 loaded without state, and move start_date if you deleted old days on purpose.
          Switch off the connection's backfill of new columns first: with it on, revenue doubles. See CHANGELOG.md.
        upgradeDeadline: "2027-06-30"
        scopedImpact:
          - scopeType: stream
            impactedScopes: [network_reports, network_ad_type_reports, mediation_reports, daily_totals, campaign_reports]
  registryOverrides:
    cloud:
      enabled: false
    oss:
      enabled: true
  remoteRegistries:
    pypi:
      enabled: false
      packageName: airbyte-source-admob
  connectorTestSuitesOptions:
    - suite: unitTests
    - suite: integrationTests
    - suite: acceptanceTests
  externalDocumentationUrls:
    - title: AdMob API reference
      url: https://developers.google.com/admob/api/reference/rest
      type: api_reference
    - title: Authorizing AdMob API requests
      url: https://developers.google.com/admob/api/v1/getting-started
      type: authentication_guide
    - title: AdMob API quotas
      url: https://developers.google.com/admob/api/quotas
      type: rate_limits
  tags:
    - language:python
    - cdk:low-code
