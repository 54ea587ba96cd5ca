"""What a calibration is bound to: everything about a model that moves its activations."""

from veracity.data.conversation import Record


class Fingerprint(Record):
    weights: str
    adapter: str | None
    tokenizer: str
    template: str
    quantisation: str | None

    def differences(self, other: "Fingerprint") -> list[str]:
        return [name for name, value in self if getattr(other, name) != value]
