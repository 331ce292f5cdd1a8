"""Other people's DBC files and logs. They are not in the repository: FANECU_CORPUS names them."""
import os
from pathlib import Path

import pytest

CORPUS = Path(os.environ.get("FANECU_CORPUS") or "no-corpus").resolve()

needs_corpus = pytest.mark.skipif(not os.environ.get("FANECU_CORPUS"),
                                  reason="FANECU_CORPUS does not name the folder of real files")
