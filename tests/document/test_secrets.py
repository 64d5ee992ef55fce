"""What is masked, and what only looks as if it should be."""

import pytest

from pipeline.document.secrets import mask

BODY = "a1B2" * 10


@pytest.mark.parametrize(
    "form",
    [
        "sk-proj-{}",
        "ghp\\_{}",
        "Authorization: Bearer {}",
        "postgres://me:{}@db/shop",
        '{{"api_key": "{}"}}',
        "DB_PASSWORD={}",
        "DB_PASS={}",
        "OPENAI_KEY={}",
        "my API key is {}",
        "my password is {}",
        "tool --api-key {}",
        "| api_key | {} |",
        "<password>{}</password>",
        "密码：{}，然后",
        "curl -s -u me:{} https://example.org",
        "Authorization: Token {}",
        "https://example.org/?key={}",
        "https://example.org/a?sv=1&sig={}",
        "https://discord.com/api/webhooks/123/{}",
        "123456789:AA{}",
        "https://example.org/?user=me&token={}&x=1",
        "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
        "-----BEGIN PRIVATE KEY-----\n{}",
    ],
)
def test_a_secret_goes_and_its_surroundings_stay(form):
    masked = mask(f"Before {form.format(BODY)} and after")
    assert "a1B2" not in masked
    assert masked.startswith("Before ")
    assert masked.endswith(" and after")
    assert mask(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "sk-learn-compatible-estimators and task-0123456789012345678901",
        "Password: required. The secret: patience.",
        'api_key = os.environ["KEY"]; password = getpass()',
        "max_token=4096, api_key: YOUR_KEY, password=${PASSWORD}",
        "The password is required. A password is 128-bit. The token is base64-encoded. sort_key = name",
        "first_pass = True; 密码：必须填写; curl -u me:$PASSWORD",
        "Bearer authentication at https://example.org:8080/a@b",
    ],
)
def test_prose_and_code_are_left_alone(text):
    assert mask(text) == text
