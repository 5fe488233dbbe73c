version: 7.39.1
type: DeclarativeSource
description: Google AdMob's accounts, inventory and daily reports.

# ---------------------------------------------------------------------------------------------------------------------
# What is synced
# ---------------------------------------------------------------------------------------------------------------------

streams:
  - $ref: "#/definitions/list_stream"
    primary_key: [publisher_id]
    retriever:
      type: CustomRetriever
      class_name: source_admob.components.lists.ListRetriever
      partition_router: "#/definitions/each_account"
    schema_loader: {type: InlineSchemaLoader, schema: "#/schemas/accounts"}
    $parameters: {name: accounts}

  - $ref: "#/definitions/list_stream"
    primary_key: [app_id]
    schema_loader: {type: InlineSchemaLoader, schema: "#/schemas/apps"}
    $parameters:
      name: apps
      api_version: v1
      collection: apps
      column_sources:
        display_name: [linked_app_info.display_name, manual_app_info.display_name]
        app_store_id: [linked_app_info.app_store_id]
        store_display_name: [linked_app_info.display_name]
        manual_display_name: [manual_app_info.display_name]

  - $ref: "#/definitions/list_stream"
    primary_key: [ad_unit_id]
    schema_loader: {type: InlineSchemaLoader, schema: "#/schemas/ad_units"}
    $parameters: {name: ad_units, api_version: v1, collection: adUnits}

  - $ref: "#/definitions/list_stream"
    primary_key: [publisher_id, ad_source_id]
    schema_loader: {type: InlineSchemaLoader, schema: "#/schemas/ad_sources"}
    $parameters: {name: ad_sources, api_version: v1beta, collection: adSources}

  - $ref: "#/definitions/list_stream"
    primary_key: [publisher_id, ad_source_id, adapter_id]
    retriever:
      $ref: "#/definitions/list_stream/retriever"
      parents:
        $ref: "#/definitions/pages"
        $parameters: {collection: adSources}
    schema_loader: {type: InlineSchemaLoader, schema: "#/schemas/adapters"}
    $parameters:
      name: adapters
      api_version: v1beta
      collection: adapters
      column_sources:
        ad_source_id: [parent.ad_source_id]

  - $ref: "#/definitions/list_stream"
    primary_key: [publisher_id, mediation_group_id]
    schema_loader: {type: InlineSchemaLoader, schema: "#/schemas/mediation_groups"}
    $parameters:
      name: mediation_groups
      api_version: v1beta
      collection: mediationGroups
      column_sources:
        platform: [targeting.platform]
        format: [targeting.format]
        ad_unit_ids: [targeting.ad_unit_ids]
        targeted_region_codes: [targeting.targeted_region_codes]
        excluded_region_codes: [targeting.excluded_region_codes]
        idfa_targeting: [targeting.idfa_targeting]

  - $ref: "#/definitions/list_stream"
    primary_key: [name]
    retriever:
      $ref: "#/definitions/list_stream/retriever"
      parents:
        $ref: "#/definitions/pages"
        $parameters: {api_version: v1, collection: adUnits}
    schema_loader: {type: InlineSchemaLoader, schema: "#/schemas/ad_unit_mappings"}
    $parameters:
      name: ad_unit_mappings
      api_version: v1beta
      collection: adUnitMappings
      column_sources:
        ad_unit_id: [parent.ad_unit_id]

  - $ref: "#/definitions/report_stream"
    $parameters:
      name: network_reports
      about: What the AdMob Network alone earned. It is part of mediation_reports, so never add the two.
      report_type: network
      dimensions: [APP, AD_UNIT, COUNTRY, PLATFORM, FORMAT]
      metrics:
        [ESTIMATED_EARNINGS, AD_REQUESTS, MATCHED_REQUESTS, IMPRESSIONS, CLICKS, MATCH_RATE, SHOW_RATE, IMPRESSION_CTR,
         IMPRESSION_RPM]

  - $ref: "#/definitions/report_stream"
    $parameters:
      name: network_ad_type_reports
      about: The money of network_reports again, by ad type.
      suggested: false
      report_type: network
      dimensions: [APP, AD_UNIT, COUNTRY, PLATFORM, FORMAT, AD_TYPE]
      metrics: [ESTIMATED_EARNINGS, MATCHED_REQUESTS, IMPRESSIONS, CLICKS, SHOW_RATE, IMPRESSION_CTR]

  - $ref: "#/definitions/report_stream"
    $parameters:
      name: mediation_reports
      about: All revenue, by ad source, the AdMob Network included. Requests overlap between ad sources.
      report_type: mediation
      dimensions: [APP, AD_UNIT, COUNTRY, PLATFORM, FORMAT, AD_SOURCE, AD_SOURCE_INSTANCE, MEDIATION_GROUP]
      metrics:
        [ESTIMATED_EARNINGS, AD_REQUESTS, MATCHED_REQUESTS, IMPRESSIONS, CLICKS, MATCH_RATE, IMPRESSION_CTR,
         OBSERVED_ECPM]

  - $ref: "#/definitions/report_stream"
    $parameters:
      name: daily_totals
      receipts_in_account_currency: true
      about: All revenue by day and app, with true request counts. Detail is reconciled with it.
      report_type: mediation
      dimensions: [APP]
      metrics: [ESTIMATED_EARNINGS, AD_REQUESTS, MATCHED_REQUESTS, IMPRESSIONS, CLICKS, MATCH_RATE, IMPRESSION_CTR]

  - $ref: "#/definitions/report_stream"
    $parameters:
      name: campaign_reports
      about: The account's own cross-promotion and direct campaigns.
      suggested: false
      report_type: campaign
      dimensions:
        [CAMPAIGN_ID, CAMPAIGN_NAME, AD_ID, AD_NAME, PLACEMENT_ID, PLACEMENT_NAME, PLACEMENT_PLATFORM, COUNTRY, FORMAT]
      metrics: [IMPRESSIONS, CLICKS, CLICK_THROUGH_RATE, INSTALLS, INTERACTIONS, ESTIMATED_COST, AVERAGE_CPI]

  - type: DeclarativeStream
    primary_key: [stream, publisher_id, date]
    retriever: {type: CustomRetriever, class_name: source_admob.components.reports.ReceiptRetriever}
    incremental_sync:
      type: DatetimeBasedCursor
      cursor_field: checked_at
      datetime_format: "%Y-%m-%dT%H:%M:%S.%f%z"
      start_datetime: "{{ config.sync.summary.synced_at }}" # Every sync renews all receipts.
    schema_loader: {type: InlineSchemaLoader, schema: "#/schemas/report_days"}
    $parameters: {name: report_days}

# One stream for each custom report. Components look its fields and filters up by name, which keeps them out of templates.
dynamic_streams:
  - type: DynamicDeclarativeStream
    name: custom_reports
    stream_template:
      $ref: "#/definitions/report_stream"
      $parameters: {name: custom_report, report_type: mediation}
    components_resolver:
      type: ConfigComponentsResolver
      stream_config: {type: StreamConfig, configs_pointer: [custom_reports]}
      components_mapping:
        - type: ComponentMappingDefinition
          field_path: ["**", name]
          value: "{{ components_values['name'] }}"
          value_type: string
        - type: ComponentMappingDefinition
          field_path: ["**", report_type]
          value: "{{ components_values['report_type'] }}"

# Reads one day of a real report, and a list, which needs a wider scope.
check:
  type: CheckStream
  stream_names: [daily_totals, apps]
  config_overrides: {start_date: "", end_date: "", initial_sync_days: 0}

# How many requests wait on Google at once, over all accounts and streams. After a 429 or a timeout it is one, for two
# minutes. However many wait, about 60,000 rows are in memory.
concurrency_level: {type: ConcurrencyLevel, default_concurrency: 8}

# ---------------------------------------------------------------------------------------------------------------------
# How it is read
# ---------------------------------------------------------------------------------------------------------------------

definitions:
  report_stream:
    type: DeclarativeStream
    primary_key: [id]
    schema_loader: {type: CustomSchemaLoader, class_name: source_admob.components.schema.ReportSchema}
    state_migrations:
      - {type: CustomStateMigration, class_name: source_admob.components.cursor.CursorsFromLedger}
    # Its slices run from the lookback to the end. Before them, back to the start, every day's total is checked, and
    # only the days that are new, open or restated are read. Each account stays within its own start and its own today.
    incremental_sync:
      type: DatetimeBasedCursor
      cursor_field: date
      datetime_format: "%Y-%m-%d"
      start_datetime:
        type: MinMaxDatetime
        datetime: "{{ config.start_date or '2000-01-01' }}"
        min_datetime: "{{ (config.sync.began - duration('P2556D')).date() }}" # AdMob keeps no more.
      end_datetime:
        type: MinMaxDatetime
        datetime: "{{ config.end_date or '2999-12-31' }}"
        max_datetime: "{{ (config.sync.began + duration('PT14H')).date() }}" # Today in the latest time zone.
      lookback_window: "P{{ config.lookback_days }}D"
      cursor_granularity: P1D
      step: "{{ 'P30D' if parameters.report_type == 'campaign' else 'P92D' }}" # The largest request.
    retriever:
      type: CustomRetriever
      class_name: source_admob.components.reports.ReportRetriever
      partition_router: "#/definitions/each_account"
      row_cap: 100000 # AdMob cuts a reply here, with no paging and no warning.
      small_lookback_rows: 50000 # A smaller lookback is read whole in every sync, and a larger one once a week.
      extractor: {type: CustomRecordExtractor, class_name: source_admob.components.extractor.RowExtractor}
      # Asks for a window of days, a part of one day, or the totals by DATE alone.
      requester:
        $ref: "#/definitions/requester"
        http_method: POST
        url: >-
          {{ config.api_url }}/{{ 'v1beta' if parameters.report_type == 'campaign' else 'v1' }}/accounts/{{
          stream_slice.publisher_id }}/{{ parameters.report_type }}Report:generate
        request_body_json:
          # No timeZone: AdMob accepts only America/Los_Angeles there, and uses the account's zone without it.
          reportSpec:
            dateRange:
              startDate:
                year: "{{ stream_slice.first_day.year }}"
                month: "{{ stream_slice.first_day.month }}"
                day: "{{ stream_slice.first_day.day }}"
              endDate:
                year: "{{ stream_slice.last_day.year }}"
                month: "{{ stream_slice.last_day.month }}"
                day: "{{ stream_slice.last_day.day }}"
            dimensions: "{{ stream_slice.dimensions }}"
            metrics: "{{ stream_slice.metrics }}"
            dimensionFilters: "{{ stream_slice.filters or None }}"
            localizationSettings: "{{ {'currencyCode': stream_slice.currency_code} if stream_slice.currency_code else None }}"
            maxReportRows: "{{ None if parameters.report_type == 'campaign' else stream_slice.row_cap }}"

  list_stream:
    type: DeclarativeStream
    retriever:
      type: CustomRetriever
      class_name: source_admob.components.lists.ListRetriever
      partition_router: "#/definitions/each_account"
      pages: "#/definitions/pages"

  pages:
    type: CustomRetriever
    class_name: source_admob.components.pages.Pages
    retriever:
      type: SimpleRetriever
      $parameters: {primary_key: name, transformations: null} # Nested in a custom component, it needs both.
      requester:
        $ref: "#/definitions/requester"
        url: "{{ config.api_url }}/{{ parameters.api_version }}/{{ stream_slice.parent }}/{{ parameters.collection }}"
      record_selector:
        type: RecordSelector
        extractor: {type: DpathExtractor, field_path: ["{{ parameters.collection }}"]}
      paginator:
        type: DefaultPaginator
        page_size_option: {type: RequestOption, inject_into: request_parameter, field_name: pageSize}
        page_token_option: {type: RequestOption, inject_into: request_parameter, field_name: pageToken}
        pagination_strategy:
          type: CursorPagination
          page_size: "{{ config.max_records_per_page }}"
          # tojson keeps a token such as 0 or 1e3 text, since the CDK reads a template's result as a Python literal.
          cursor_value: "{{ response.nextPageToken | tojson }}"
          stop_condition: "{{ not response.get('nextPageToken') }}"

  each_account:
    type: CustomPartitionRouter
    class_name: source_admob.components.accounts.AccountRouter
    $parameters: {name: accounts} # Its requesters need one, and a stream may have none to hand down.
    listed:
      $ref: "#/definitions/pages"
      $parameters: {collection: account}
      retriever:
        $ref: "#/definitions/pages/retriever"
        requester: {$ref: "#/definitions/requester", url: "{{ config.api_url }}/v1/accounts"}
    by_id: {$ref: "#/definitions/requester", url: "{{ config.api_url }}/v1/accounts/{{ stream_slice.publisher_id }}"}

  requester:
    type: CustomRequester
    class_name: source_admob.components.requester.AdmobRequester
    request_parameters: {prettyPrint: "false"} # Or Google indents its JSON.
    request_headers: "#/definitions/headers"
    authenticator: "#/definitions/authenticator"
    error_handler: "#/definitions/error_handler"

  # Google compresses a reply only if both of these say gzip.
  headers:
    Accept-Encoding: gzip
    User-Agent: source-admob/0.4.0 (gzip)

  # Each login gets one, with that login's credentials as config.
  authenticator:
    type: OAuthAuthenticator
    token_refresh_endpoint: "{{ config.token_url }}"
    client_id: "{{ config.client_id | tojson }}"
    client_secret: "{{ config.client_secret | tojson }}"
    refresh_token: "{{ config.refresh_token | tojson }}"
    refresh_request_headers: "#/definitions/headers"

  # Judges every refusal, the token endpoint's too. The first filter that matches wins. `response` is the error in one
  # shape, however Google wrapped it: code (the HTTP status), reason and message.
  error_handler:
    type: DefaultErrorHandler
    max_retries: "{{ config.retry_attempts }}"
    backoff_strategies:
      - {type: WaitTimeFromHeader, header: Retry-After} # Up to 15 minutes.
      - {type: ExponentialBackoffStrategy, factor: 0.5, jitter_range_in_seconds: 0.25} # Up to a minute.
    response_filters:
      - type: HttpResponseFilter
        http_codes: [429]
        predicate: "{{ response.reason in ['RATE_LIMIT_EXCEEDED', 'rateLimitExceeded', 'userRateLimitExceeded'] }}"
        action: RATE_LIMITED
        error_message: Google's quota for the Cloud project is used up. Sync less often, or ask Google to raise it.
      - type: HttpResponseFilter
        predicate: "{{ response.code == 408 or response.code >= 500 }}"
        action: RETRY
        error_message: Google's servers failed.
      - type: HttpResponseFilter
        predicate: >-
          {{ '/accounts' not in request_url and response.code >= 400 and (not response.reason
             or ['internal_failure', 'server_error', 'temporarily_unavailable']
                | select('in', response.reason ~ response.message) | list) }}
        action: RETRY
        error_message: Google's login service failed, or something in between answered with a page of its own.
      - type: HttpResponseFilter
        predicate: "{{ response.reason in ['admin_policy_enforced', 'policy_enforced'] }}"
        action: FAIL
        failure_type: config_error
        error_message: >-
          A Google Workspace administrator, or Advanced Protection, blocks this OAuth app for this user, so a new login
          won't help. Ask the administrator to trust the app's client ID under Security, API controls, or use an AdMob
          user who isn't bound by that policy.
      - type: HttpResponseFilter
        predicate: "{{ 'invalid_rapt' in response.reason ~ response.message }}"
        action: FAIL
        failure_type: config_error
        error_message: >-
          A Google Workspace policy demands that this user signs in again. Log in again for a new refresh_token, and ask
          the Workspace administrator to exempt this OAuth app from reauthentication.
      - type: HttpResponseFilter
        predicate: "{{ response.reason == 'invalid_grant' }}"
        action: FAIL
        failure_type: config_error
        error_message: >-
          The refresh token is expired or revoked. Tokens last only 7 days while the OAuth app is in Testing: publish
          the app in Google Cloud, then log in again for a new refresh_token.
      - type: HttpResponseFilter
        predicate: "{{ response.reason in ['invalid_client', 'unauthorized_client', 'deleted_client'] }}"
        action: FAIL
        failure_type: config_error
        error_message: >-
          The client_id or client_secret is wrong. Copy both from the OAuth client in Google Cloud that the refresh
          token was made with.
      - type: HttpResponseFilter
        predicate: "{{ response.code in [400, 401, 403] and '/accounts' not in request_url }}"
        action: FAIL
        failure_type: config_error
        error_message: Google refused the login. Log in again for a new refresh_token.
      - type: HttpResponseFilter
        predicate: "{{ response.code == 400 and 'invalid account information' in response.message | lower }}"
        action: FAIL
        failure_type: config_error
        error_message: >-
          AdMob doesn't know this publisher id. Correct publisher_ids: AdMob shows the id under Settings, Account.
      - type: HttpResponseFilter
        predicate: "{{ response.code == 400 and 'incompatible' in response.message | lower }}"
        action: FAIL
        failure_type: config_error
        error_message: >-
          AdMob can't combine this report's dimensions and metrics, and doesn't say which. The usual causes are
          APP_VERSION_NAME, MOBILE_OS_VERSION or GMA_SDK_VERSION beside ESTIMATED_EARNINGS, OBSERVED_ECPM or
          IMPRESSION_RPM, and AD_TYPE beside AD_REQUESTS. Remove such a dimension, or else one field at a time.
      - type: HttpResponseFilter
        predicate: "{{ response.code == 400 and 'campaignReport' in request_url and parameters.name == 'campaign_reports' }}"
        action: IGNORE # A report is then empty, with a warning. It still fails for an account that has had rows in it.
        error_message: AdMob refuses the campaign report, as it does for an account that has no campaigns.
      - type: HttpResponseFilter
        predicate: "{{ response.code == 400 and 'campaignReport' in request_url }}"
        action: FAIL
        failure_type: config_error
        error_message: >-
          AdMob refuses the campaign report for an account that has no campaigns. If that is so here, deselect this
          stream. Otherwise remove one of its fields at a time.
      - type: HttpResponseFilter
        predicate: "{{ response.code == 400 and 'currency' in response.message | lower }}"
        action: FAIL
        failure_type: config_error
        error_message: AdMob can't report in this currency. Correct currency_code, or leave it empty.
      - type: HttpResponseFilter
        http_codes: [401]
        action: REFRESH_TOKEN_THEN_RETRY
        error_message: >-
          AdMob refused a fresh token, so this Google user has no access to the account. Log in as a user of that AdMob
          account. Service accounts never work.
      - type: HttpResponseFilter
        predicate: "{{ response.code == 403 and 'quota project' in response.message | lower }}"
        action: FAIL
        failure_type: config_error
        error_message: >-
          This token was made with gcloud's own OAuth client, which AdMob doesn't serve. Create an OAuth client in your
          Cloud project, and log in again with that.
      - type: HttpResponseFilter
        predicate: >-
          {{ response.code == 403 and (response.reason in ['SERVICE_DISABLED', 'accessNotConfigured']
             or 'has not been used in project' in response.message) }}
        action: FAIL
        failure_type: config_error
        error_message: The AdMob API isn't enabled in the OAuth client's Cloud project. Enable it under APIs & Services.
      - type: HttpResponseFilter
        predicate: >-
          {{ response.code == 403 and (response.reason == 'ACCESS_TOKEN_SCOPE_INSUFFICIENT'
             or 'scope' in response.message | lower) }}
        action: FAIL
        failure_type: config_error
        error_message: >-
          The token's scope is too narrow. Log in again, granting https://www.googleapis.com/auth/admob.readonly.
      - type: HttpResponseFilter
        predicate: "{{ response.code == 403 and request_url.endswith(('/mediationGroups', '/adUnitMappings')) }}"
        action: IGNORE
        error_message: >-
          Google limits access to this list, and hasn't granted it to this account, so it is empty. Deselect the stream,
          or ask your AdMob account manager for access.
      - type: HttpResponseFilter
        predicate: "{{ response.code == 403 and request_url.endswith(('/adSources', '/adapters')) }}"
        action: FAIL
        failure_type: config_error
        error_message: >-
          AdMob refuses this list to this account. You can deselect the stream: reports carry each ad source's name.
      - type: HttpResponseFilter
        http_codes: [403]
        action: FAIL
        failure_type: config_error
        error_message: >-
          This user's AdMob role is too narrow, or the AdMob API isn't enabled in the Cloud project. Ask the account's
          administrator for a role that sees reports and apps.
      - type: HttpResponseFilter
        predicate: "{{ response.code == 400 and request_url.endswith('Report:generate') }}"
        action: SPLIT_REQUEST_WINDOW # Fewer days are asked for, from the newest on, so that only the refused ones fail.
        error_message: AdMob refuses the report for these days. If they are too old for it, move start_date past them.
      - type: HttpResponseFilter
        http_codes: [404]
        action: FAIL
        failure_type: system_error
        error_message: >-
          Google has nothing at this address. If the stream is one that you added, check its url and $parameters in
          manifest.yaml.
      - type: HttpResponseFilter
        predicate: "{{ true }}"
        action: FAIL
        failure_type: system_error
        error_message: Google gave an answer that this connector doesn't expect. Please report it.

# Google's quotas for a Cloud project. The first policy that matches wins.
api_budget:
  type: HTTPAPIBudget
  status_codes_for_ratelimit_hit: [499] # Unused: with 429 here, the budget waits a minute whatever Retry-After says.
  policies:
    - type: MovingWindowCallRatePolicy
      rates: [{limit: 900, interval: PT1M}]
      matchers: [{url_path_pattern: "Report:generate$"}]
    - type: MovingWindowCallRatePolicy
      rates: [{limit: 120, interval: PT1M}]
      matchers: [{url_path_pattern: "/accounts/[^/]+/"}]
    - type: MovingWindowCallRatePolicy
      rates: [{limit: 900, interval: PT1M}]
      matchers: [{url_path_pattern: "/accounts(/[^/]+)?$"}]

# ---------------------------------------------------------------------------------------------------------------------
# What the user sets. Types, bounds and defaults here are also what the config is checked against.
# ---------------------------------------------------------------------------------------------------------------------

spec:
  type: Spec
  documentation_url: https://developers.google.com/admob/api
  connection_specification:
    $schema: http://json-schema.org/draft-07/schema#
    title: Google AdMob
    type: object
    additionalProperties: true
    required: [client_id, client_secret, refresh_token]
    groups:
      - {id: login, title: Login}
      - {id: data, title: What to sync}
      - {id: advanced, title: Advanced}
    properties:
      client_id:
        type: string
        title: Client ID
        description: The ID of your OAuth client. In Google Cloud, open APIs & Services, then Credentials.
        airbyte_secret: true
        group: login
        order: 0
      client_secret:
        type: string
        title: Client secret
        description: The secret of the same OAuth client, from its page or its downloaded JSON file.
        airbyte_secret: true
        group: login
        order: 1
      refresh_token:
        type: string
        title: Refresh token
        description: >-
          A refresh token for a user of the AdMob account, with the admob.readonly scope. Get one with `admob login`,
          or in Google's OAuth 2.0 Playground with your own client.
        airbyte_secret: true
        group: login
        order: 2
      more_refresh_tokens:
        type: string
        title: More refresh tokens
        description: >-
          A login sees one AdMob account, so add a token of the same OAuth client for each further account, with spaces
          or commas between them. A second login for the same account is its backup, once Publisher IDs is set.
        airbyte_secret: true
        always_show: true
        group: login
        order: 3
      additional_credentials:
        type: array
        title: More logins
        description: For config files, where a login may have its own OAuth client. The form can't keep secrets in a list.
        maxItems: 200
        airbyte_hidden: true
        group: login
        order: 4
        items:
          type: object
          required: [refresh_token]
          properties:
            refresh_token:
              type: string
              title: Refresh token
              description: A refresh token for this login, made like the first.
              airbyte_secret: true
              order: 0
            client_id:
              type: string
              title: Client ID
              description: Only if this token was made with another OAuth client.
              airbyte_secret: true
              order: 1
            client_secret:
              type: string
              title: Client secret
              description: The secret of that other OAuth client.
              airbyte_secret: true
              order: 2
      publisher_ids:
        type: array
        title: Publisher IDs
        description: >-
          The accounts to read. AdMob shows an account's ID under Settings, Account. If empty, every account that a
          login lists is read.
        items: {type: string}
        maxItems: 200
        examples: [[pub-1234567890123456]]
        group: data
        order: 5
      start_date:
        type: string
        format: date
        pattern: "^([0-9]{4}-[0-9]{2}-[0-9]{2})?$"
        pattern_descriptor: YYYY-MM-DD
        title: Start date
        description: >-
          The first day to read. Set it, since a stream that is refreshed or cleared needs it. Moving it earlier
          backfills. AdMob keeps reports for seven years.
        examples: ["2026-01-01"]
        always_show: true
        group: data
        order: 6
      end_date:
        type: string
        format: date
        pattern: "^([0-9]{4}-[0-9]{2}-[0-9]{2})?$"
        pattern_descriptor: YYYY-MM-DD
        title: End date
        description: The last day to read. If empty, each sync reads up to today in the account's time zone.
        examples: ["2026-06-30"]
        group: data
        order: 7
      initial_sync_days:
        type: integer
        title: Days of history
        description: With no start date, how many days before the end an account's first sync begins.
        default: 90
        minimum: 0
        maximum: 2555
        group: data
        order: 8
      lookback_days:
        type: integer
        title: Days to read again
        description: >-
          Any day is read again when its totals change. Within this many days, a change that moves no total, such as a
          new name, arrives too, at the latest after a week. 35 covers a month after AdMob freezes it.
        default: 35
        minimum: 0
        maximum: 2555
        group: data
        order: 9
      currency_code:
        type: string
        title: Currency
        description: >-
          A three-letter ISO 4217 code that AdMob converts earnings to. If empty, each account's own currency. After a
          change, the next sync converts every stored day.
        examples: [USD, EUR]
        group: data
        order: 10
      custom_reports:
        type: array
        title: Custom reports
        description: Further daily reports, each synced as a stream of its own. At most 50.
        maxItems: 50
        group: data
        order: 11
        items:
          type: object
          required: [name, report_type, metrics]
          properties:
            name:
              type: string
              title: Name
              description: The stream's name, in lower-case letters, digits and underscores.
              examples: [revenue_by_format]
              order: 0
            report_type:
              type: string
              title: Report type
              description: Mediation has all revenue, network the AdMob Network's alone, and campaign your own campaigns.
              enum: [mediation, network, campaign]
              order: 1
            # The drop-downs of dimensions and metrics are filled from source_admob/reports/fields.py.
            dimensions:
              type: array
              title: Dimensions
              description: What to break the report down by. DATE is always included, and AD_UNIT brings APP.
              items: {type: string}
              uniqueItems: true
              order: 2
            metrics:
              type: array
              title: Metrics
              description: What to measure. Each must belong to the report type.
              items: {type: string}
              uniqueItems: true
              order: 3
            filters:
              type: array
              title: Filters
              description: Keep only the rows that match every filter. The campaign report has none.
              order: 4
              items:
                type: object
                required: [dimension, values]
                properties:
                  dimension:
                    type: string
                    title: Dimension
                    description: The dimension to filter on.
                    order: 0
                  values:
                    type: array
                    title: Values
                    description: The values to keep, as reports show them. For apps and ad units use IDs, not names.
                    items: {type: string}
                    maxItems: 5000
                    order: 1
      enable_incremental_sync:
        type: boolean
        title: Continue from the last sync
        description: If off, every sync reads and sends every day.
        default: true
        group: advanced
        order: 12
      max_total_difference_percent:
        type: number
        title: Accepted excess in percent
        description: >-
          How far a settled day's rows may exceed AdMob's own total for it. Beyond that the day isn't sent, and the sync
          fails, since rows may be doubled. 100 accepts anything. Any other difference goes into a remainder row.
        default: 50
        minimum: 0
        maximum: 100
        group: advanced
        order: 13
      max_records_per_page:
        type: integer
        title: Page size
        description: How many apps, ad units and other list items to ask for at once. Reports have no pages.
        default: 1000
        minimum: 1
        maximum: 20000
        group: advanced
        order: 14
      request_timeout_seconds:
        type: number
        title: Request timeout in seconds
        description: >-
          How long Google may stay silent during a request. It doubles each time that it runs out, up to eightfold. A
          whole reply may take ten times as long.
        default: 30
        minimum: 0.1
        maximum: 3600
        group: advanced
        order: 15
      retry_attempts:
        type: integer
        title: Retries
        description: How often a failed request is tried again. Waiting out a quota doesn't count.
        default: 3
        minimum: 0
        maximum: 20
        group: advanced
        order: 16
      enable_debug_logging:
        type: boolean
        title: Log every request
        description: Logs each request and its timing. Secrets and report rows are never logged.
        default: false
        group: advanced
        order: 17
      sync_frequency_hours:
        type: number
        title: Hours between syncs
        description: For `admob sync --watch`, and for when `admob status` calls data stale. Airbyte has its own schedule.
        default: 4
        minimum: 0.0001
        maximum: 8784
        airbyte_hidden: true
        group: advanced
        order: 18
      api_url:
        type: string
        title: API URL
        description: For the local sandbox. Only Google's address and loopback addresses are accepted.
        default: https://admob.googleapis.com
        airbyte_hidden: true
        group: advanced
        order: 19
      token_url:
        type: string
        title: Token URL
        description: For the local sandbox. Only Google's address and loopback addresses are accepted.
        default: https://oauth2.googleapis.com/token
        airbyte_hidden: true
        group: advanced
        order: 20
      tables:
        type: array
        title: Stored days
        description: Set by `admob sync`, to say which days its tables hold and whether to refresh them. Leave it empty.
        items: {type: object}
        airbyte_hidden: true
        group: advanced
        order: 21

# ---------------------------------------------------------------------------------------------------------------------
# The columns of the lists and receipts. A report's columns follow from its fields, in source_admob/reports/fields.py.
# ---------------------------------------------------------------------------------------------------------------------

schemas:
  list_columns:
    publisher_id: {type: string, description: "The AdMob account, such as pub-1234567890123456."}
    name: {type: string, description: The resource name in AdMob's API.}
    synced_at: {type: string, format: date-time, airbyte_type: timestamp_with_timezone, description: When the sync began.}

  list:
    $schema: http://json-schema.org/draft-07/schema#
    type: object
    additionalProperties: true
    x-suggested: true

  accounts:
    $ref: "#/schemas/list"
    description: The AdMob accounts that are read.
    properties:
      $ref: "#/schemas/list_columns"
      currency_code: {type: string, description: "The account's own currency, as an ISO 4217 code."}
      reporting_time_zone: {type: string, description: The time zone of the account's report days.}

  apps:
    $ref: "#/schemas/list"
    description: The account's apps. An app with earnings may be missing here.
    properties:
      $ref: "#/schemas/list_columns"
      app_id: {type: string, description: "The app's ID, as in reports."}
      display_name: {type: ["null", string], description: "The name in the store or, without one, the name in AdMob."}
      platform: {type: ["null", string], description: ANDROID or IOS. Reports spell these Android and iOS.}
      app_store_id: {type: ["null", string], description: The package name or App Store ID of an app linked to a store.}
      app_approval_state: {type: ["null", string], description: "APPROVED, IN_REVIEW or ACTION_REQUIRED."}
      store_display_name: {type: ["null", string], description: The name in the store.}
      manual_display_name: {type: ["null", string], description: The name typed into AdMob.}

  ad_units:
    $ref: "#/schemas/list"
    description: The account's ad units.
    properties:
      $ref: "#/schemas/list_columns"
      ad_unit_id: {type: string, description: "The ad unit's ID, as in reports."}
      app_id: {type: ["null", string], description: The app that it belongs to.}
      display_name: {type: ["null", string], description: The name in AdMob.}
      ad_format: {type: ["null", string], description: Such as BANNER or REWARDED. Reports spell these in lower case.}
      ad_types: {type: ["null", array], items: {type: string}, description: "RICH_MEDIA, VIDEO or both."}

  ad_sources:
    $ref: "#/schemas/list"
    description: The ad networks that the account can mediate.
    properties:
      $ref: "#/schemas/list_columns"
      ad_source_id: {type: string, description: "The ad source's ID, as in reports. It can be too large for an integer."}
      title: {type: ["null", string], description: The ad source's name.}

  adapters:
    $ref: "#/schemas/list"
    description: The adapters of each ad source.
    x-suggested: false
    properties:
      $ref: "#/schemas/list_columns"
      ad_source_id: {type: string, description: The ad source that it belongs to.}
      adapter_id: {type: string, description: The adapter's ID.}
      title: {type: ["null", string], description: The adapter's name.}
      platform: {type: ["null", string], description: The platform that it runs on.}
      formats: {type: ["null", array], items: {type: string}, description: The ad formats that it serves.}
      adapter_config_metadata:
        type: ["null", array]
        description: The settings that an ad unit mapping gives this adapter.
        items:
          type: object
          properties:
            adapter_config_metadata_id: {type: ["null", string], description: The setting's key.}
            adapter_config_metadata_label: {type: ["null", string], description: The setting's name.}
            is_required: {type: ["null", boolean], description: Whether a mapping must set it.}

  mediation_groups:
    $ref: "#/schemas/list"
    description: The account's mediation groups. Google limits access to this list.
    x-suggested: false
    properties:
      $ref: "#/schemas/list_columns"
      mediation_group_id: {type: string, description: The group's ID.}
      display_name: {type: ["null", string], description: The name in AdMob.}
      state: {type: ["null", string], description: ENABLED or DISABLED.}
      mediation_ab_experiment_state: {type: ["null", string], description: RUNNING during an A/B test.}
      platform: {type: ["null", string], description: The platform that it targets.}
      format: {type: ["null", string], description: The ad format that it targets.}
      ad_unit_ids: {type: ["null", array], items: {type: string}, description: The ad units that it targets.}
      targeted_region_codes: {type: ["null", array], items: {type: string}, description: Its countries. Null means all.}
      excluded_region_codes: {type: ["null", array], items: {type: string}, description: The countries left out.}
      idfa_targeting: {type: ["null", string], description: "Whether it serves requests with an IDFA, without, or all."}
      mediation_group_lines:
        type: ["null", object]
        additionalProperties: true
        description: "Its lines by ID, each with its ad source, CPM and state."

  ad_unit_mappings:
    $ref: "#/schemas/list"
    description: How each ad unit calls each third-party network. Google limits access to this list.
    x-suggested: false
    properties:
      $ref: "#/schemas/list_columns"
      ad_unit_id: {type: ["null", string], description: The ad unit that it belongs to.}
      adapter_id: {type: ["null", string], description: The adapter that it uses.}
      display_name: {type: ["null", string], description: The name in AdMob.}
      state: {type: ["null", string], description: ENABLED if it is in use.}
      ad_unit_configurations:
        type: ["null", object]
        additionalProperties: true
        description: "The adapter's settings, by adapter_config_metadata_id."

  report_days:
    $ref: "#/schemas/list"
    description: A receipt for each day of the reports in the same sync, which says what their tables should hold.
    properties:
      stream: {type: string, description: The report stream.}
      publisher_id: {type: string, description: The AdMob account.}
      date: {type: string, format: date, description: "The day, in the account's time zone."}
      status:
        type: string
        description: >-
          whole if AdMob's rows agree with its total, differs if they fall short of it or exceed it, and expired if
          AdMob no longer has them.
      row_count:
        type: ["null", integer]
        description: The day's rows, with any remainder and without tombstones. Null if expired.
      estimated_earnings_micros: {type: ["null", integer], description: What those rows add up to.}
      remainder_micros: {type: ["null", integer], description: "How much of that is in the remainder. It can be negative."}
      currency_code: {type: ["null", string], description: The currency of those rows.}
      total_earnings_micros: {type: ["null", integer], description: AdMob's own total for the day.}
      account_currency_code: {type: ["null", string], description: "For daily_totals, the currency that AdMob pays in."}
      account_earnings_micros: {type: ["null", integer], description: "For daily_totals, the total in that currency."}
      checked_at:
        type: string
        format: date-time
        airbyte_type: timestamp_with_timezone
        description: When the sync that last compared the day with AdMob began.
