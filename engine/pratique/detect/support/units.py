"""Units, scales and months by name, in lower case. A name may have several meanings, as "pound" does."""

from collections import defaultdict
from typing import NamedTuple


class Unit(NamedTuple):
    dimension: str
    size: float
    zero: float = 0
    """Where the scale starts, for temperatures."""


_DAY = 86400
_YEAR = 365.25 * _DAY
# A name of three letters or more also stands for its plural in s.
_SIZES: dict[str, dict[str, float]] = {
    "mass": {
        "µg μg mcg microgram": 1e-6,
        "mg milligram": 1e-3,
        "g gram gramme gramo gramm": 1,
        "kg kilo kilogram": 1e3,
        "tonne ton": 1e6,
        "oz ounce": 28.35,
        "lb lbs pound": 453.6,
    },
    "volume": {"ml millilitre milliliter": 1e-3, "cl": 0.01, "l litre liter litro": 1, "gallon": 3.785},
    "length": {
        "mm millimetre millimeter": 1e-3,
        "cm centimetre centimeter": 0.01,
        "m metre meter metro mètre": 1,
        "km kilometre kilometer kilómetro kilomètre": 1e3,
        "inch inches": 0.0254,
        "ft foot feet": 0.3048,
        "yd yard": 0.9144,
        "mi mile": 1609.3,
    },
    "area": {"acre": 4047, "ha hectare": 1e4, "m² sqm": 1, "km²": 1e6},
    "time": {
        "ms millisecond": 1e-3,
        "sec second segundo seconde sekunden 秒": 1,
        "min minute minuto minuten 分钟": 60,
        "h hr hrs hour hora heure stunde stunden 小时": 3600,
        "day día dia jour tag tage tagen giorni дней дня 天": _DAY,
        "week semana semaine woche wochen settimane недель недели 周": 7 * _DAY,
        "fortnight": 14 * _DAY,
        "month mes meses mois monat monate monaten mesi месяцев 个月": _YEAR / 12,
        "yr year año ano ans jahr jahre jahren anni лет": _YEAR,
        "decade": 10 * _YEAR,
    },
    "data": {"kb kilobyte": 1e3, "mb megabyte": 1e6, "gb gigabyte": 1e9, "tb terabyte": 1e12},
    "data rate": {"kbps": 1e3, "mbps": 1e6, "gbps": 1e9},
    "speed": {"km/h kph": 1, "mph": 1.609},
    "power": {"w watt": 1, "kw kilowatt": 1e3, "mw megawatt": 1e6, "gw gigawatt": 1e9},
    "energy": {"wh": 1, "kwh": 1e3, "mwh": 1e6, "gwh": 1e9},
    "frequency": {"hz": 1, "khz": 1e3, "mhz": 1e6, "ghz": 1e9},
    "share": {"% percent pct": 1},
    "dollars": {"$ usd dollar dólares": 1, "cent": 0.01},
    "euros": {"€ eur euro": 1, "cent": 0.01},
    "sterling": {"£ gbp pound": 1, "p pence": 0.01},
    "rupees": {"₹ inr rupee": 1},
    "yen": {"¥ jpy yen yuan 元 円": 1},
}
_TEMPERATURES = {"°c celsius": Unit("heat", 1), "°f fahrenheit": Unit("heat", 5 / 9, 32)}

CONFUSABLE = ({"mass", "volume"}, {"dollars", "euros", "sterling", "rupees", "yen", "share"})
"""Dimensions of which one is put for another by mistake."""


def _units() -> dict[str, list[Unit]]:
    named = [
        (names, Unit(dimension, size)) for dimension, sizes in _SIZES.items() for names, size in sizes.items()
    ]
    units = defaultdict(list)
    for names, unit in [*named, *_TEMPERATURES.items()]:
        for name in names.split():
            for form in [name, f"{name}s"] if len(name) >= 3 else [name]:
                units[form].append(unit)
    return dict(units)


UNITS = _units()
SCALES = {
    name: size
    for names, size in {
        "dozen": 12,
        "hundred": 100,
        "k thousand mil mille tausend тысяч 千": 1e3,
        "万": 1e4,
        "lakh lakhs": 1e5,
        "m mn million millions millón millones milhões milioni millionen mio миллионов млн": 1e6,
        "crore crores": 1e7,
        "亿 億": 1e8,
        "b bn billion billions milliard milliards milliarden mrd bilhões miliardi млрд": 1e9,
        "tn trillion": 1e12,
    }.items()
    for name in names.split()
}
MONTHS = {
    name: number
    for number, names in enumerate(
        [
            "january jan enero janvier januar janeiro gennaio",
            "february feb febrero février februar fevereiro febbraio",
            "march mar marzo mars märz março",
            "april apr abril avril aprile",
            "may mayo mai maio maggio",
            "june jun junio juin juni junho giugno",
            "july jul julio juillet juli julho luglio",
            "august aug agosto août",
            "september sep sept septiembre septembre setembro settembre",
            "october oct octubre octobre oktober outubro ottobre",
            "november nov noviembre novembre novembro",
            "december dec diciembre décembre dezember dezembro dicembre",
        ],
        1,
    )
    for name in names.split()
}
