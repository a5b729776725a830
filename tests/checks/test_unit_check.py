import pytest

import copylab
from copylab.languages.units import Unit, converted


def found(langs, source, output, reference=None):
    references = reference and [reference]
    return copylab.check([source], [output], langs, references, kinds=["number", "unit"])


def table(text):
    return [[cell.strip() for cell in line.split("|")] for line in text.strip().splitlines()]


RIGHT = table("""
en-de | It costs $40. | Es kostet 40 US-Dollar.
en-de | It costs $40. | Es kostet 37 €.
en-es | It costs $40. | Cuesta 40 pesos.
en-de | It costs 40 pounds. | Es kostet 40 £.
en-de | It weighs 40 pounds. | Es wiegt 18 kg.
en-zh | It costs €40. | 售价40欧元。
zh-en | 售价40元。 | It costs 40 yuan.
en-ru | It costs $5 or €5. | Это стоит 5 евро или 5 долларов.
en-fr | We drove 100 miles. | Nous avons fait 160 km.
en-fr | We drove 10 to 20 miles. | Nous avons fait de 16 à 32 km.
en-de | He ran 30 yards. | Er lief 30 Meter.
en-de | He is 6 feet 2 inches tall. | Er ist 1,88 m groß.
en-de | He is 5 feet 11 inches tall. | Er ist 180 cm groß.
en-de | It was 86°F. | Es waren 30 °C.
en-de | It got 9°F warmer. | Es wurde 5 °C wärmer.
en-de | It weighs 3 tons. | Es wiegt 3 Tonnen.
en-de | It goes 60 mph. | Es fährt 97 km/h.
en-ru | It goes 60 miles an hour. | Он едет 60 миль в час.
en-de | It covers 10 square miles. | Es bedeckt 26 km².
en-ja | It began in the 1980s. | 1980年代に始まった。
en-ja | It lasted 3 months. | 3か月続いた。
en-ja | He is 30 years old. | 彼は30歳だ。
en-de | She was born in 1927 in Rome. | Sie wurde 1927 in Rom geboren.
en-de | It raised £5m. | Es brachte 5 Mio. Pfund ein.
""")
WRONG = table("""
en-fr | It costs £25. | Cela coûte 25 euros. | £25 | 25 euros
en-fr | It raised $3 million. | Il a levé 3 millions d'euros. | $3 million | 3 millions d'euros
en-de | It raised $3m. | Es brachte 3 Mio. Euro ein. | $3m | 3 Mio. Euro
de-en | Es kostet 90 Franken. | It costs 90 dollars. | 90 Franken | 90 dollars
en-ru | It costs $70. | Это стоит 70 рублей. | $70 | 70 рублей
en-tr | It costs $70. | Fiyatı 70 lira. | $70 | 70 lira
en-ja | It costs $70. | 価格は70円です。 | $70 | 70円
en-zh | It costs $70. | 售价70元。 | $70 | 70元
zh-en | 售价70元。 | It costs $70. | 70元 | $70
en-ko | It costs 70 euros. | 가격은 70달러입니다. | 70 euros | 70달러입니다
en-hi | It costs $70. | इसकी कीमत 70 रुपये है। | $70 | 70 रुपये
en-ar | It costs $70. | سعره 70 يورو. | $70 | 70 يورو
en-zh | We drove 80 miles. | 我们开了80公里。 | 80 miles | 80公里
en-pl | We drove eighty miles. | Przejechaliśmy 80 kilometrów. | eighty miles | 80 kilometrów
en-de | We drove 80 miles. | Wir fuhren 500 km. | 80 miles | 500 km
en-es | It weighs 12 pounds. | Pesa 12 kilogramos. | 12 pounds | 12 kilogramos
en-de | It was 70°F. | Es waren 70 °C. | 70°F | 70 °C
en-de | It goes 60 mph. | Es fährt 60 km/h. | 60 mph | 60 km/h
en-de | Wait 6 weeks. | Warte 6 Tage. | 6 weeks | 6 Tage
""")


@pytest.mark.parametrize(("langs", "source", "output"), RIGHT)
def test_a_kept_or_converted_unit_passes_in_both_directions(langs, source, output):
    assert found(langs, source, output) == []
    assert found("-".join(langs.split("-")[::-1]), output, source) == []


@pytest.mark.parametrize(("langs", "source", "output", "before", "after"), WRONG)
def test_a_swapped_unit_is_found_once(langs, source, output, before, after):
    spans = [(f.kind, f.source_text, f.output_text) for f in found(langs, source, output)]
    assert spans == [("unit", before, after)]


def test_the_message_gives_the_right_value():
    (finding,) = found("en-de", "It is 20 inches long.", "Es ist 20 cm lang.")
    assert finding.message == "“20 inches” became “20 cm”, but in that unit it is about 50.8."


def test_a_swap_that_the_reference_makes_is_no_fault():
    assert found("en-de", "Save $10.", "Spare 10 €.", "Spar dir 10 Euro.") == []


@pytest.mark.parametrize(
    ("quantity", "unit", "to", "value"),
    [
        ("length", "mile", "kilometer", 1.609344),
        ("area", "acre", "square-meter", 4046.8564224),
        ("volume", "gallon", "liter", 3.785411784),
        ("mass", "ounce", "gram", 28.349523125),
        ("speed", "knot", "kilometer-per-hour", 1.852),
        ("temperature", "celsius", "fahrenheit", 33.8),
        ("duration", "year", "day", 365.25),
    ],
)
def test_sizes_equal_their_definitions(quantity, unit, to, value):
    assert converted(1, Unit(quantity, unit), Unit(quantity, to))[0] == pytest.approx(value)
