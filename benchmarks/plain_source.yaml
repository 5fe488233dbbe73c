# The mediation report on the CDK's defaults, one day a request so that the row cap loses nothing.
version: 7.39.1
type: DeclarativeSource
check: {type: CheckStream, stream_names: [mediation_reports]}
spec: {type: Spec, connection_specification: {type: object, properties: {}}}
concurrency_level: {type: ConcurrencyLevel, default_concurrency: "{{ config.concurrency }}", max_concurrency: 8}

definitions:
  requester:
    type: HttpRequester
    authenticator:
      type: OAuthAuthenticator
      token_refresh_endpoint: "{{ config.token_url }}"
      client_id: "{{ config.client_id }}"
      client_secret: "{{ config.client_secret }}"
      refresh_token: "{{ config.refresh_token }}"

streams:
  - type: DeclarativeStream
    name: mediation_reports
    schema_loader: {type: InlineSchemaLoader, schema: {type: object}}
    incremental_sync:
      type: DatetimeBasedCursor
      cursor_field: date
      datetime_format: "%Y-%m-%d"
      cursor_datetime_formats: ["%Y%m%d"]
      start_datetime: "{{ config.start_date }}"
      # The CDK's last slice has two days, and only a slice's first day is asked for.
      end_datetime: "{{ (str_to_datetime(config.end_date) + duration('P1D')).strftime('%Y-%m-%d') }}"
      step: P1D
      cursor_granularity: P1D
    retriever:
      type: SimpleRetriever
      partition_router: {type: ListPartitionRouter, cursor_field: account, values: "{{ config.publisher_ids }}"}
      requester:
        $ref: "#/definitions/requester"
        http_method: POST
        url: "{{ config.api_url }}/v1/accounts/{{ stream_partition.account }}/mediationReport:generate"
        request_body_json:
          reportSpec: "{{ config.specs[stream_interval.start_time] }}"
      record_selector:
        type: RecordSelector
        extractor: {type: CustomRecordExtractor, class_name: benchmarks.plain_source.Flatten}
