"""What passes between a worker and its parent: pickles, since JSON adds a tenth to rows' time."""

import pickle
from typing import IO, Any

# A reply is a kind and a value.
Reply = tuple[str, Any]


def send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()
