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
        "Bearer authentication at https://example.org:8080/a@b",
    ],
)
def test_prose_and_code_are_left_alone(text):
    assert mask(text) == text
