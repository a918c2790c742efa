"""The fixed words and limits of cogame.factorio.v1, under the names that the league's harness gives them."""

PROTOCOL = "cogame.factorio.v1"
MSG_WELCOME, MSG_OBSERVATION, MSG_PROGRAM, MSG_DONE = "welcome", "observation", "program", "done"

WS_URL_ENV_VARS = ("COWORLD_PLAYER_WS_URL", "COGAMES_ENGINE_WS_URL")
ARTIFACT_URL_ENV_VAR = "COWORLD_PLAYER_ARTIFACT_UPLOAD_URL"

MAX_CODE_CHARS = 65_536  # the server counts a longer program as a strike
NOOP_PROGRAM = "pass"
