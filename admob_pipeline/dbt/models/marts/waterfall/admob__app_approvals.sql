with apps as (
    {{ latest_list('apps', 'app_id', {'app_approval_state': 'text'}) }}
)

select
    apps.publisher_id,
    apps.app_id,
    app_names.display_name as app_name,
    app_names.platform,
    apps.app_approval_state as approval_state
from apps
{{ join_names('app', 'apps') }}
