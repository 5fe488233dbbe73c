version: 7.39.1
type: DeclarativeSource
description: >-
  Google AdMob for the Connector Builder: one account's apps and daily reports, with no Python. Sync it as
  Full refresh | Overwrite.

streams:
  - $ref: "#/definitions/accounts"
  - $ref: "#/definitions/apps"

  - $ref: "#/definitions/report"
    name: daily_totals
    schema_loader: {type: InlineSchemaLoader, schema: "#/schemas/daily_totals"}
    $parameters:
      report: mediationReport
      dimensions: [APP, DATE]
      metrics: [ESTIMATED_EARNINGS, AD_REQUESTS, MATCHED_REQUESTS, IMPRESSIONS, CLICKS, MATCH_RATE, IMPRESSION_CTR]

  - $ref: "#/definitions/report"
    name: network_reports
    schema_loader: {type: InlineSchemaLoader, schema: "#/schemas/network_reports"}
    $parameters:
      report: networkReport
      dimensions: [AD_UNIT, APP, COUNTRY, DATE, FORMAT, PLATFORM]
      metrics: [ESTIMATED_EARNINGS, AD_REQUESTS, MATCHED_REQUESTS, IMPRESSIONS, CLICKS, MATCH_RATE, SHOW_RATE,
                IMPRESSION_CTR, IMPRESSION_RPM]

  - $ref: "#/definitions/report"
    name: mediation_reports
    schema_loader: {type: InlineSchemaLoader, schema: "#/schemas/mediation_reports"}
    $parameters:
      report: mediationReport
      dimensions: [AD_SOURCE, AD_SOURCE_INSTANCE, AD_UNIT, APP, COUNTRY, DATE, FORMAT, MEDIATION_GROUP, PLATFORM]
      metrics: [ESTIMATED_EARNINGS, AD_REQUESTS, MATCHED_REQUESTS, IMPRESSIONS, CLICKS, MATCH_RATE, IMPRESSION_CTR,
                OBSERVED_ECPM]

check: {type: CheckStream, stream_names: [daily_totals]}

concurrency_level: {type: ConcurrencyLevel, default_concurrency: 8}

# Google's quota of reports for a Cloud project.
api_budget:
  type: HTTPAPIBudget
  status_codes_for_ratelimit_hit: [499] # Unused: with 429 here, the budget waits a minute whatever Retry-After says.
  policies:
    - type: MovingWindowCallRatePolicy
      rates: [{limit: 900, interval: PT1M}]
      matchers: [{url_path_pattern: "Report:generate$"}]

definitions:
  requester:
    type: HttpRequester
    use_cache: false
    connect_timeout_in_seconds: 30
    read_timeout_in_seconds: 300
    request_parameters: {prettyPrint: "false"}
    # Google compresses a reply only if both of these have the word gzip.
    request_headers: {Accept-Encoding: gzip, User-Agent: source-admob-builder/0.4.0 (gzip)}
    authenticator:
      type: OAuthAuthenticator
      token_refresh_endpoint: "{{ config.token_url }}"
      client_id: "{{ config.client_id | trim | tojson }}"
      client_secret: "{{ config.client_secret | trim | tojson }}"
      refresh_token: "{{ config.refresh_token | trim | tojson }}"
      refresh_token_error_status_codes: [400, 401]
      refresh_token_error_key: error
      refresh_token_error_values: [invalid_grant, invalid_client, unauthorized_client, deleted_client]

  # The CDK hands a filter `{}` for JSON that it can't parse, and would go on with no records. So each stream says what
  # a whole reply has. A predicate that meets an undefined value counts as false, hence each `or {}`.
  retries:
    type: DefaultErrorHandler
    max_retries: "{{ config.get('retry_attempts', 5) }}" # Five waits outlast a quota's minute.
    backoff_strategies: [{type: WaitTimeFromHeader, header: Retry-After}, {type: ExponentialBackoffStrategy, factor: 1}]
  expired: {type: HttpResponseFilter, http_codes: [401], action: REFRESH_TOKEN_THEN_RETRY}
  throttled: {type: HttpResponseFilter, http_codes: [429], action: RATE_LIMITED}
  refused:
    type: HttpResponseFilter
    http_codes: [400, 403]
    action: FAIL
    failure_type: config_error
    error_message: >-
      AdMob refused the request: {{ ((response[0] or response)['error'] or {})['message'] }} Check that the AdMob API is
      enabled in the Cloud project, that the login has the admob.readonly scope, and that the start date has come.

  # One template makes a whole row, since a template for each column would read an app named 1e3 as a number.
  use_flat_row: {type: DpathFlattenFields, field_path: [flat], replace_record: true}

  accounts:
    type: DeclarativeStream
    name: accounts
    primary_key: [publisher_id]
    schema_loader: {type: InlineSchemaLoader, schema: "#/schemas/accounts"}
    retriever:
      type: SimpleRetriever
      requester:
        $ref: "#/definitions/requester"
        url: "{{ config.api_url }}/v1/accounts"
        error_handler:
          $ref: "#/definitions/retries"
          response_filters:
            - $ref: "#/definitions/expired"
            - $ref: "#/definitions/throttled"
            - $ref: "#/definitions/refused"
            - type: HttpResponseFilter
              predicate: "{{ not response['account'] }}"
              action: RETRY
              error_message: AdMob's reply was cut short, or this Google user has no AdMob account.
      record_selector: {type: RecordSelector, extractor: {type: DpathExtractor, field_path: [account]}}
    transformations:
      - type: AddFields
        fields:
          - type: AddedFieldDefinition
            path: [flat]
            value: >-
              {{ {'publisher_id': record['publisherId'], 'name': record['name'], 'synced_at': config.synced_at,
                  'currency_code': record['currencyCode'], 'reporting_time_zone': record['reportingTimeZone']} }}
      - $ref: "#/definitions/use_flat_row"

  the_account:
    type: SubstreamPartitionRouter
    parent_stream_configs:
      - type: ParentStreamConfig
        stream: "#/definitions/accounts"
        parent_key: publisher_id
        partition_field: publisher_id
        extra_fields: [[currency_code], [reporting_time_zone]]

  apps:
    type: DeclarativeStream
    name: apps
    primary_key: [app_id]
    schema_loader: {type: InlineSchemaLoader, schema: "#/schemas/apps"}
    retriever:
      type: SimpleRetriever
      partition_router: "#/definitions/the_account"
      requester:
        $ref: "#/definitions/requester"
        url: "{{ config.api_url }}/v1/accounts/{{ stream_partition.publisher_id }}/apps"
        error_handler:
          $ref: "#/definitions/retries"
          response_filters:
            - $ref: "#/definitions/expired"
            - $ref: "#/definitions/throttled"
            - $ref: "#/definitions/refused"
            - type: HttpResponseFilter
              predicate: "{{ not response['apps'] }}"
              action: RETRY
              error_message: AdMob's reply was cut short, or lists no app. If the account has none, deselect apps.
      record_selector: {type: RecordSelector, extractor: {type: DpathExtractor, field_path: [apps]}}
      paginator:
        type: DefaultPaginator
        page_token_option: {type: RequestOption, inject_into: request_parameter, field_name: pageToken}
        pagination_strategy:
          type: CursorPagination
          cursor_value: "{{ response.nextPageToken | tojson }}"
          stop_condition: "{{ not response.get('nextPageToken') }}"
    transformations:
      - type: AddFields
        fields:
          - type: AddedFieldDefinition
            path: [flat]
            value: >-
              {%- set store, manual = record['linkedAppInfo'] or {}, record['manualAppInfo'] or {} -%}
              {%- set store_name = (store['displayName'] or '') | regex_replace('[\ud800-\udfff]', '\ufffd') -%}
              {%- set manual_name = (manual['displayName'] or '') | regex_replace('[\ud800-\udfff]', '\ufffd') -%}
              {{ {'publisher_id': stream_partition.publisher_id, 'name': record['name'], 'synced_at': config.synced_at,
                  'app_id': record['appId'], 'platform': record['platform'] or None,
                  'app_store_id': store['appStoreId'] or None, 'app_approval_state': record['appApprovalState'] or None,
                  'display_name': store_name or manual_name or None, 'store_display_name': store_name or None,
                  'manual_display_name': manual_name or None} }}
      - $ref: "#/definitions/use_flat_row"

  # A report makes one request for each day, and holds the day's rows against AdMob's total for it. The header, the rows
  # and the footer of the reply are all records. Each row is taken off the total, and the footer becomes the remainder.
  report:
    type: DeclarativeStream
    primary_key: [id]
    retriever:
      type: SimpleRetriever
      partition_router: ["#/definitions/the_account", "#/definitions/each_day"]
      requester: "#/definitions/report_requester"
      record_selector:
        type: RecordSelector
        extractor: {type: DpathExtractor, field_path: []}
        # Keeps the rows of this day, and the footer if any earnings are left.
        record_filter:
          type: RecordFilter
          condition: >-
            {%- if 'row' in record -%}
              {{ record.row.dimensionValues.DATE.value in [stream_partition.date, stream_partition.date | replace('-', '')] }}
            {%- elif 'footer' in record -%}
              {{ stream_slice.extra_fields.get('estimated_earnings_micros') }}
            {%- endif -%}
    transformations: ["#/definitions/make_flat_row", "#/definitions/use_flat_row"]

  # The days that have a total, each with that total in its extra_fields. Then the other days, whose total may be late.
  # This is no cursor, since a cursor would offer incremental syncs, which keep the rows that AdMob withdraws.
  each_day:
    type: UnionPartitionRouter
    partition_field: date
    partition_routers:
      - type: SubstreamPartitionRouter
        parent_stream_configs:
          - type: ParentStreamConfig
            stream: "#/definitions/totals"
            parent_key: date
            partition_field: date
            extra_fields: [[estimated_earnings_micros], [impressions], [clicks]]
      - type: ListPartitionRouter
        cursor_field: date
        values: >-
          {%- set first = str_to_datetime(config.first_day).date() -%}
          {%- set today_in_the_last_zone = today_with_timezone('Etc/GMT+12') -%}
          [ {%- for _ in [0] * ((today_in_the_last_zone - first).days + 1) -%}
            '{{ first + duration('P1D') * loop.index0 }}',
          {%- endfor -%} ]

  # The same report by DATE alone, for all days at once.
  totals:
    type: DeclarativeStream
    name: totals
    schema_loader: {type: InlineSchemaLoader, schema: "#/schemas/daily_totals"}
    retriever:
      type: SimpleRetriever
      partition_router: "#/definitions/the_account"
      requester: "#/definitions/report_requester"
      record_selector:
        type: RecordSelector
        extractor: {type: DpathExtractor, field_path: []}
        record_filter: {type: RecordFilter, condition: "{{ 'row' in record }}"}
    transformations: ["#/definitions/make_flat_row", "#/definitions/use_flat_row"]
    $parameters:
      dimensions: [DATE]
      metrics: [ESTIMATED_EARNINGS, IMPRESSIONS, CLICKS]

  report_requester:
    $ref: "#/definitions/requester"
    http_method: POST
    url: "{{ config.api_url }}/v1/accounts/{{ stream_partition.publisher_id }}/{{ parameters.report }}:generate"
    request_body:
      type: RequestBodyJsonObject
      value:
        reportSpec:
          dimensions: "{{ parameters.dimensions }}"
          metrics: "{{ parameters.metrics }}"
          # The partition's day or, for the totals, every day up to the account's today.
          dateRange: >-
            {%- set day = stream_partition.get('date') -%}
            {%- set start = str_to_datetime(day or config.first_day) -%}
            {%- set end = start if day else today_with_timezone(stream_slice.extra_fields.reporting_time_zone) -%}
            {{ {'startDate': {'year': start.year, 'month': start.month, 'day': start.day},
                'endDate': {'year': end.year, 'month': end.month, 'day': end.day} } }}
    error_handler:
      $ref: "#/definitions/retries"
      response_filters:
        - $ref: "#/definitions/expired"
        - $ref: "#/definitions/throttled"
        - $ref: "#/definitions/refused"
        - type: HttpResponseFilter
          predicate: >-
            {%- set footer = (response[-1] or {})['footer'] -%}
            {{ footer is not mapping or not response[0]['header'] or response[1:-1] | rejectattr('row') | list
               or (response | length == 2 and footer['matchingRowCount'] | default(0) | int > 0) }}
          action: RETRY
          error_message: AdMob's reply was cut short.
        - type: HttpResponseFilter
          predicate: "{{ parameters.dimensions == ['DATE'] and response | length == 2 }}"
          action: RETRY
          error_message: >-
            AdMob reports no traffic at all since the start date, and syncing that would empty the table. If this stream
            has had none, deselect it, or move the start date back.
        - type: HttpResponseFilter
          predicate: "{{ response | length - 2 >= 100000 }}"
          action: FAIL
          failure_type: config_error
          error_message: >-
            One day of this report reaches AdMob's limit of 100,000 rows, which is too large for this edition. Deselect
            the stream and keep daily_totals, or use the Docker connector.
        - type: HttpResponseFilter
          predicate: "#/definitions/unreadable_row"
          action: FAIL
          failure_type: system_error
          error_message: "#/definitions/unreadable_row"

  # Says what is wrong with a reply's first unreadable row, or nothing.
  unreadable_row: |-
    {%- set asked = response[0]['header']['dateRange'] or {} -%}
    {%- set first = '%(year)04d%(month)02d%(day)02d' % (asked['startDate'] or 0) -%}
    {%- set last = '%(year)04d%(month)02d%(day)02d' % (asked['endDate'] or 0) -%}
    {#- A metric's cell is matched as Python prints it. -#}
    {%- set count = "^(None|{}|{'integerValue': '?-?[0-9]{1,18}'?})$" -%}
    {%- set amount = "^({'microsValue': '?-?[0-9]{1,18}'?}|{'doubleValue': '?-?[0-9]{1,12}([.][0-9]+)?(e-[0-9]+)?'?})$" -%}
    {%- set faults, keys_seen = [], {} -%}
    {%- set _ = None -%} {#- The CDK refuses a name that is first set inside an `if`. -#}

    {%- for element in response[1:-1] if not faults -%}
      {%- set texts = element['row']['dimensionValues'] or {} -%}
      {%- set numbers = element['row']['metricValues'] or {} -%}

      {%- set day = (texts['DATE'] or {})['value'] | replace('-', '') -%}
      {%- if not (day | regex_search('^([0-9]{8})$') and first <= day <= last) -%}
        {%- set _ = faults.append('DATE is not one of the days asked for') -%}
      {%- endif -%}

      {%- set key = [] -%}
      {%- for name in parameters['dimensions'] -%}
        {%- set cell = texts[name] or {} -%}
        {%- set value, label = cell['value'] | default(None), cell['displayLabel'] | default(None) -%}
        {%- set _ = key.append(value or None) -%}
        {%- if not (cell is mapping and (value is string or value is none) and (label is string or label is none)) -%}
          {%- set _ = faults.append(name ~ ' is not text') -%}
        {%- endif -%}
      {%- endfor -%}
      {%- if keys_seen.setdefault(key ~ '', loop.index) != loop.index -%}
        {%- set _ = faults.append('dimensions are those of another row') -%}
      {%- endif -%}

      {%- for name in parameters['metrics'] -%}
        {%- set cell = numbers.get(name) ~ '' if numbers is mapping else '' -%}
        {%- set is_count = name.endswith(('REQUESTS', 'IMPRESSIONS', 'CLICKS')) -%}
        {%- if not (cell | regex_search(count) or (not is_count and cell | regex_search(amount))) -%}
          {%- set _ = faults.append(name ~ ' is not a number') -%}
        {%- endif -%}
      {%- endfor -%}
    {%- endfor -%}

    {%- if faults -%}
      For {{ first }} to {{ last }} AdMob sent a row whose {{ faults[0] }}. Sync again later.
    {%- endif -%}

  make_flat_row:
    type: AddFields
    fields:
      - type: AddedFieldDefinition
        path: [flat]
        value: |-
          {%- set is_remainder = 'footer' in record -%}
          {%- set texts = {} if is_remainder else record['row']['dimensionValues'] -%}
          {%- set numbers = {} if is_remainder else record['row']['metricValues'] or {} -%}
          {%- set day = stream_partition['date'] or str_to_datetime(texts['DATE']['value']).date().isoformat() -%}
          {%- set row = {'publisher_id': stream_partition['publisher_id'], 'is_remainder': is_remainder,
                         'currency_code': stream_slice.extra_fields['currency_code'],
                         'reporting_time_zone': stream_slice.extra_fields['reporting_time_zone'],
                         'synced_at': config['synced_at']} -%}

          {#- The dimensions. The id is a hash of the account and their values. -#}
          {%- set key = [row['publisher_id']] -%}
          {%- for name in parameters['dimensions'] | sort -%}
            {%- set cell, column = texts[name] or {}, name | lower -%}
            {%- set value = day if name == 'DATE' else cell['value'] or None -%}
            {%- set label = cell.get('displayLabel') -%}
            {%- set _ = key.append(value) -%}
            {%- if name in ['APP', 'AD_UNIT', 'AD_SOURCE', 'AD_SOURCE_INSTANCE', 'MEDIATION_GROUP'] -%}
              {%- set _ = row.update({column ~ '_id': value,
                                      column ~ '_name': label and label | regex_replace('[\ud800-\udfff]', '\ufffd')}) -%}
            {%- else -%}
              {%- set _ = row.update({column: value}) -%}
            {%- endif -%}
          {%- endfor -%}
          {%- set identity = row['publisher_id'] ~ '/' ~ day ~ '/remainder' if is_remainder
                             else '[' ~ key | map('tojson') | join(',') ~ ']' -%}
          {%- set _ = row.update(id=(identity | hash('sha256'))[:32]) -%}

          {#- The metrics. One that AdMob left out has no form, and stays null. -#}
          {%- for name in parameters['metrics'] -%}
            {%- set column = name | lower -%}
            {%- set form, value = (numbers[name] or {}).items() | first | default([None, 0]) -%}
            {%- set whole = ('%.12fe6' % (value | float)) | float | round | int if form == 'doubleValue' else value | int -%}
            {%- set number = {'integerValue': whole, 'microsValue': whole / 1e6, 'doubleValue': value | float} -%}
            {%- if name in ['ESTIMATED_EARNINGS', 'IMPRESSION_RPM', 'OBSERVED_ECPM'] -%}
              {%- set _ = row.update({column ~ '_micros': form and whole, column: form and whole / 1e6}) -%}
            {%- else -%}
              {%- set _ = row.update({column: number.get(form)}) -%}
            {%- endif -%}
          {%- endfor -%}

          {#- A row is taken off what is left of its day's total, and the remainder gets the rest. -#}
          {%- set left = stream_slice.extra_fields -%}
          {%- for column in ['estimated_earnings_micros', 'impressions', 'clicks'] if left[column] is number -%}
            {%- if is_remainder -%}
              {%- set _ = row.update({column: left[column]}) -%}
            {%- else -%}
              {%- set _ = left.update({column: left[column] - (row[column] or 0)}) -%}
            {%- endif -%}
          {%- endfor -%}
          {%- if is_remainder -%}
            {%- set _ = row.update(estimated_earnings=row['estimated_earnings_micros'] / 1e6) -%}
          {%- endif -%}
          {{ row }}

spec:
  type: Spec
  connection_specification:
    $schema: http://json-schema.org/draft-07/schema#
    type: object
    additionalProperties: true
    required: [client_id, client_secret, refresh_token, start_date]
    properties:
      client_id: {type: string, title: Client ID, airbyte_secret: true, order: 0}
      client_secret: {type: string, title: Client secret, airbyte_secret: true, order: 1}
      refresh_token: {type: string, title: Refresh token, airbyte_secret: true, order: 2}
      start_date:
        type: string
        format: date
        pattern: "^20[0-9]{2}-[0-9]{2}-[0-9]{2}$"
        pattern_descriptor: YYYY-MM-DD
        title: Start date
        description: Every sync reads from this day to today, and replaces the tables.
        order: 3
      retry_attempts: {type: integer, title: Retries, default: 5, minimum: 0, maximum: 20, order: 4}
      api_url: {type: string, title: API URL, airbyte_hidden: true, order: 5}
      token_url: {type: string, title: Token URL, airbyte_hidden: true, order: 6}
  config_normalization_rules:
    type: ConfigNormalizationRules
    transformations:
      - type: ConfigAddFields
        fields:
          - {type: AddedFieldDefinition, path: [synced_at], value: "{{ now_utc().isoformat() }}"}
          - type: AddedFieldDefinition
            path: [first_day] # AdMob keeps reports for seven years.
            value: "{{ max(config.start_date or '', (today_utc() - duration('P2556D')).isoformat()) }}"
          - type: AddedFieldDefinition
            path: [api_url]
            value: "{{ (config.api_url or 'https://admob.googleapis.com') | trim | regex_replace('(/v1(beta)?)?/*$', '') }}"
          - type: AddedFieldDefinition
            path: [token_url]
            value: "{{ (config.token_url or 'https://oauth2.googleapis.com/token') | trim }}"
          # Otherwise whoever may edit the source could have its stored secrets sent to them. A pattern in the form
          # wouldn't do, since the Builder's test ignores it.
          - type: AddedFieldDefinition
            path: [refusals]
            value: >-
              {%- set host = 'localhost|127([.](25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])){3}|\\[::1]' -%}
              [ {%- for key, service in [('api_url', 'admob'), ('token_url', 'oauth2')] if not config[key] | regex_search(
                '(?a)^(https://%s[.]googleapis[.]com|https?://(%s)(:[0-9]{1,5})?)(/[\\w./-]*)?\\Z' % (service, host)) -%}
                '{{ key }} must be on https://{{ service }}.googleapis.com or loopback, since credentials are sent to it',
              {%- endfor -%} ]
    validations:
      - type: DpathValidator
        field_path: [refusals]
        validation_strategy: {type: ValidateAdheresToSchema, base_schema: {type: array, maxItems: 0}}

schemas:
  text: &text {type: ["null", string]}
  whole: &whole {type: ["null", integer]}
  number: &number {type: ["null", number]}
  table: {$schema: "http://json-schema.org/draft-07/schema#", type: object, additionalProperties: true}
  every_row:
    publisher_id: {type: string}
    synced_at: {type: string, format: date-time, airbyte_type: timestamp_with_timezone}
  accounts:
    $ref: "#/schemas/table"
    properties: {$ref: "#/schemas/every_row", name: *text, currency_code: *text, reporting_time_zone: *text}
  apps:
    $ref: "#/schemas/table"
    properties:
      {$ref: "#/schemas/every_row", name: *text, app_id: {type: string}, display_name: *text, platform: *text,
       app_store_id: *text, app_approval_state: *text, store_display_name: *text, manual_display_name: *text}
  daily_totals:
    $ref: "#/schemas/table"
    properties:
      {$ref: "#/schemas/every_row", id: {type: string}, date: {type: string, format: date}, app_id: *text,
       app_name: *text, currency_code: *text, reporting_time_zone: *text, estimated_earnings: *number,
       estimated_earnings_micros: *whole, ad_requests: *whole, matched_requests: *whole, impressions: *whole,
       clicks: *whole, match_rate: *number, impression_ctr: *number, is_remainder: {type: ["null", boolean]}}
  by_ad_unit:
    {$ref: "#/schemas/daily_totals/properties", ad_unit_id: *text, ad_unit_name: *text, country: *text,
     platform: *text, format: *text}
  network_reports:
    $ref: "#/schemas/table"
    properties:
      {$ref: "#/schemas/by_ad_unit", show_rate: *number, impression_rpm: *number, impression_rpm_micros: *whole}
  mediation_reports:
    $ref: "#/schemas/table"
    properties:
      {$ref: "#/schemas/by_ad_unit", ad_source_id: *text, ad_source_name: *text, ad_source_instance_id: *text,
       ad_source_instance_name: *text, mediation_group_id: *text, mediation_group_name: *text, observed_ecpm: *number,
       observed_ecpm_micros: *whole}
