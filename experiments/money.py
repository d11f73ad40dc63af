"""Money is counted in whole millionths, since one trial earns a fraction of a cent."""

from decimal import ROUND_HALF_UP, Decimal

_MILLION = 10**6


def trial_bonus(max_bonus: Decimal, trials: int, credit: float) -> int:
    """A trial's bonus in millionths. No sum exceeds ``max_bonus``, whatever credit a task gives."""
    share = min(float(credit), 1) if credit > 0 else 0
    return int(max_bonus * _MILLION * Decimal(share) / trials)


def amount(millionths: int) -> Decimal:
    return Decimal(millionths).scaleb(-6)


def payable(millionths: int) -> Decimal:
    return nearest_cent(amount(millionths))


def nearest_cent(money: Decimal) -> Decimal:
    return money.quantize(Decimal("0.01"), ROUND_HALF_UP)


def cents(money: Decimal) -> int:
    return int(nearest_cent(money) * 100)


def from_cents(count: int) -> Decimal:
    return Decimal(count).scaleb(-2)
