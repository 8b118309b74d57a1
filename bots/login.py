"""The admin's sign-in form. The admin site imports it while it is being made, before `bots.admin`."""

import math
from typing import Any

from django.core.exceptions import ValidationError
from unfold.forms import AuthenticationForm

from bots import throttle

MOST_GUESSES = 10

# By address and not by user, or any stranger could lock an operator out.
_guesses = throttle.Tally(seconds=600)


class LoginForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        address = throttle.address_of(self.request)
        # Counted before the slow check of the password, so that guesses sent together gain nothing.
        if seconds := _guesses.count(address, MOST_GUESSES):
            wait = math.ceil(seconds / 60)
            raise ValidationError(f"Too many failed sign-ins from your address. Try again in {wait} min.")
        cleaned = super().clean()
        _guesses.take_back(address)
        return cleaned
