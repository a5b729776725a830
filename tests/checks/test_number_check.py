import unicodedata

import pytest
from babel.numbers import format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

import copylab
from languages.codes import ALL


def found(langs, source, output, reference=None, kinds=("number",)):
    return copylab.check([source], [output], langs, [reference] if reference else None, kinds=kinds)


def table(text):
    return [[cell.strip() for cell in line.split("|")] for line in text.strip().splitlines()]


RIGHT = table("""
en-fr | It has 12,500.5 points. | Il a 12\u202f500,5 points.
en-es | We sold 7,200 cars. | Vendimos 7,200 coches.
en-hi | We sold 1,250,000 cars. | हमने १२,५०,००० कारें बेचीं।
en-hi | It has 25 million users. | इसके 2.5 करोड़ उपयोगकर्ता हैं।
en-hi | It has 25 million users. | इसके 25 मिलियन उपयोगकर्ता हैं।
en-hi | It has 25 crore users. | इसके 25 करोड़ उपयोगकर्ता हैं।
en-hi | It has 3.5 lakh users. | इसके 3,50,000 उपयोगकर्ता हैं।
en-bn | It has 3.5 million users. | এর ৩৫ লক্ষ ব্যবহারকারী আছে।
en-vi | It has 5 billion cells. | Nó có 5 tỉ tế bào.
en-fa | It weighs 3.75 in all. | در کل ۳٫۷۵ وزن دارد.
en-ja | We sold 35,000 cars. | ３万５０００台を売った。
en-zh | We sold 120 million cars. | 我们卖了一亿两千万辆车。
en-zh | We sold 16,000 cars. | 我们卖了一万六。
en-zh | We sold 2,005 cars. | 我们卖了两千零五辆车。
en-zh | It was built in 2019. | 它建于二〇一九年。
en-zh | From 3 to 4 million came. | 来了300万至400万人。
en-zh | The path is 5 km long. | 这条路长5千米。
en-ko | We sold 120 million cars. | 자동차 1억 2천만대를 팔았다.
en-de | It cost $1.2bn and 5k hours. | Es kostete 1,2 Mrd. Dollar und 5000 Stunden.
en-de | It cost $3m. | Es kostete 3 Mio. Dollar.
en-es | It has 3 billion cells. | Tiene 3 mil millones de células.
en-es | It has 2.5 billion cells. | Tiene 2.500 millones de células.
en-sw | We met 12 teachers. | Tulikutana na walimu kumi na wawili.
de-en | Es war am 4. März 2021. | It was on 3/4/2021.
en-de | In the 70s, and in the 1970s. | In den 70ern, und in den 70ern.
en-de | From -40 to +40 degrees. | Von -40 bis +40 Grad.
en-de | It was big in the 00s. | Es war in den 2000ern groß.
en-de | Add two ounces of milk. | Gib 60 ml Milch dazu.
en-sw | It has 7 million users. | Ina watumiaji milioni 7.
en-it | It has 3.5 million users. | Ha 3 milioni e mezzo di utenti.
en-de | Some 500,000 came. | Etwa eine halbe Million kam.
en-de | We counted 253 birds. | Wir zählten zweihundertdreiundfünfzig Vögel.
en-de | We counted 100,000 birds. | Wir zählten hunderttausend Vögel.
en-fr | We counted 97 birds. | Nous avons compté quatre-vingt-dix-sept oiseaux.
en-ru | I spoke to 45 pupils. | Я говорил с сорока пятью учениками.
en-cs | It is on the 5th floor. | Je to v pátém patře.
en-ar | I read 15 books. | قرأت خمسة عشر كتابا.
en-th | I read 25 books. | ฉันอ่านหนังสือยี่สิบห้าเล่ม
en-bn | I read 25 books. | আমি পঁচিশটি বই পড়েছি।
en-fr | It dates from the 14th century. | Il date du XIVe siècle.
en-sv | It dates from the 19th century. | Den är från 1800-talet.
en-zh | It began in the 1980s. | 它始于20世纪80年代。
en-de | It began in the 1980s. | Es begann in den Achtzigern.
en-de | The 2018-19 season ended. | Die Saison 2018/2019 endete.
en-th | It opened in 2019. | เปิดในปี 2562
en-ja | It opened in 2018. | 平成30年に開業した。
en-ja | It opens on March 5, 2021. | 2021年3月5日に開く。
en-de | It opens on 03/25/2021. | Es öffnet am 25. März 2021.
en-de | It opens on March 25, 2021. | Es öffnet am 25.03.21.
en-de | It opens on 2021-03-25. | Es öffnet am 25.3.2021.
en-fr | Come at 8:30 pm. | Venez à 20h30.
en-fr | Come at 8 pm. | Venez à 20 heures.
en-fi | Come at 7:45 p.m. | Tule klo 19.45.
en-zh | Come at 15:20. | 下午3点20分来。
en-de | Come at 4:30. | Komm um halb fünf.
en-de | Come at 10:15 pm on Monday. | Komm um 10:15 am Montag.
en-de | They won 21-15 and 2-0. | Sie gewannen 21:15 und 2:0.
en-de | Sales rose by a fifth. | Der Umsatz stieg um 20 %.
en-zh | All is 20% off. | 全场八折。
en-zh | About 30% agreed. | 约三成的人同意。
en-de | Add 2½ spoons and 3/4 of the rest. | Gib 2,5 Löffel und 75 % vom Rest dazu.
en-de | It was -7 outside. | Draußen waren es minus 7 Grad.
en-zh | It was -7 outside. | 外面零下7度。
en-de | Read pages 5-7. | Lies die Seiten 5 bis 7.
en-de | Call 0171 555 0199. | Ruf 0171-5550199 an.
en-de | It costs $3.50. | Es kostet 3,5 Dollar.
en-de | Wait 24 hours. | Warte einen Tag.
en-de | It took 18 months. | Es dauerte anderthalb Jahre.
en-fr | It took two weeks. | Cela a pris 15 jours.
en-de | We are open 24/7. | Wir haben rund um die Uhr geöffnet.
en-de | It weighs 550 pounds. | Es wiegt 250 Kilo.
en-de | We walked 10 miles. | Wir gingen 10 Meilen (16 km).
en-zh | COVID-19 spread. | 新冠疫情蔓延。
en-de | See https://example.org/77 now. | Siehe jetzt https://example.org/78.
""")
WRONG = table("""
en-fr | We sold 7,250 cars. | Nous avons vendu 7,250 voitures. | 7,250 | 7,250
de-en | Wir verkauften 4.300 Autos. | We sold 4.300 cars. | 4.300 | 4.300
en-tr | It grew by 2.5 points. | 25 puan büyüdü. | 2.5 | 25
en-ar | It has 340 rooms. | فيه ٤٣٠ غرفة. | 340 | ٤٣٠
en-fr | It has 3 billion cells. | Il a 3 billions de cellules. | 3 billion | 3 billions
en-de | It has 3 million cells. | Es hat 3 Zellen. | 3 million | 3
en-ja | It has 4 million cells. | 細胞が４万個ある。 | 4 million | ４万
en-hi | It has 5 million users. | इसके 5 लाख उपयोगकर्ता हैं। | 5 million | 5 लाख
pl-en | Rozmawiał z pięcioma osobami. | He spoke to six people. | pięcioma | six
de-en | Sie gewann dreimal. | She won five times. | dreimal | five
it-en | Ho sessanta libri. | I have six books. | sessanta | six
es-en | Hace dos mil años. | Eight thousand years ago. | dos mil | Eight thousand
zh-en | 他有十七本书。 | He has 70 books. | 十七 | 70
fr-en | Il date du XIVe siècle. | It dates from the 15th century. | XIVe | 15
en-de | It opens on 9 March. | Es öffnet am 9. April. | March | April
en-de | It ended 4-4. | Es endete 4-5. | 4 | 5
en-de | Come at 9:40. | Komm um 9:20. | 9:40 | 9:20
en-de | Come at 9:30. | Komm um 9:45. | 9:30 | 9:45
en-de | Come at 9:40 am. | Komm um 21:40 Uhr. | 9:40 am | 21:40
en-ru | It fell to -12 at night. | Ночью было 12 градусов. | -12 | 12
en-fr | We use Python 3.10 here. | Nous utilisons Python 3.1 ici. | 3.10 | 3.1
en-de | Get release 2.4.1 now. | Hol dir jetzt Release 2.1.4. | 2.4.1 | 2.1.4
en-de | Call 555-0142 now. | Ruf jetzt 555-0124 an. | 0142 | 0124
en-de | Take flight LH441. | Nimm Flug LH414. | 441 | 414
en-de | The bus has 50 seats. | Der Bus hat Sitze. | 50 |
en-de | The bus has seventeen seats. | Der Bus hat Sitze. | seventeen |
en-ru | The bridge opened. | Мост открылся в 1987 году. | | 1987
en-zu | It opened in 1987. | Yavulwa ngo-1978. | 1987 | 1978
""")


@pytest.mark.parametrize(("langs", "source", "output"), RIGHT)
def test_a_right_translation_passes_in_both_directions(langs, source, output):
    kinds = ["number", "unit"]
    assert found(langs, source, output, kinds=kinds) == []
    assert found("-".join(langs.split("-")[::-1]), output, source, kinds=kinds) == []


@pytest.mark.parametrize(("langs", "source", "output", "before", "after"), WRONG)
def test_a_fault_is_found_with_its_spans(langs, source, output, before, after):
    spans = [(f.source_text or "", f.output_text or "") for f in found(langs, source, output)]
    assert spans == [(before, after)]


def test_the_message_says_how_the_output_reads():
    (finding,) = found("en-it", "We sold 4,500 cars.", "Abbiamo venduto 4,500 auto.")
    assert finding.message == "“4,500” became “4,500”, which in Italian reads as 4.5."


def test_spans_count_the_stored_text():
    output = unicodedata.normalize("NFD", "\u200fÜber fünf Brücken gingen 3\u00a0400 Läufer.")
    (finding,) = found("en-de", "Some 4,300 runners crossed 5 bridges.", output)
    assert finding.output_text == "3\u00a0400"


def test_what_a_reference_does_too_is_no_fault():
    source, output = "Ann, 37, saw the crisis.", "Ann sah die Krise von 1956."
    assert found("en-de", source, output)
    assert found("en-de", source, output, "Ann erlebte die Krise 1956.") == []


def test_a_reference_shows_a_number_that_cldr_cannot_read():
    source, output = "Она приходила трижды.", "She came two times."
    assert found("ru-en", source, output) == []
    (finding,) = found("ru-en", source, output, "She came three times.")
    assert finding.message == "The output has “two”, but the reference has “three”."


@settings(max_examples=60)
@given(st.integers(10**4, 10**10), st.sampled_from(["de", "fr", "hi", "ru", "tr", "pl", "ja"]))
def test_a_value_survives_babels_formats_and_a_change_does_not(cents, language):
    def line(value, locale):
        return f"({format_decimal(value / 100, locale=locale)})"

    source, langs = line(cents, "en"), f"en-{language}"
    assert found(langs, source, line(cents, language)) == []
    assert found(langs, source, line(3 * cents + 1, language))


PIECES = [
    *"0123456789 .,:/-−٫½万千三十折$€%h\u0301\u200f𝟗²",
    "million ",
    "two ",
    " km",
    " pm",
    "XIV",
]
texts = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=25).map("".join)


@settings(max_examples=100)
@given(texts, texts, texts, st.sampled_from(["en-zh", "zh-de", "de-en"]))
def test_any_text_is_judged_with_sound_spans(source, output, reference, langs):
    for finding in found(langs, source, output, reference, ["number", "unit"]):
        assert finding.source_text or finding.output_text
        assert finding.message.endswith(".")


@pytest.mark.slow
def test_kept_digits_pass_in_every_language():
    source, output = "On 5 March 2019, 7,200 paid $40 at 10:15.", "5/3/2019, 7200, $40, 10:15"
    for code in ALL[::6]:
        assert found(f"en-{code}", source, output, kinds=["number", "unit"]) == [], code


def test_a_huge_number_is_compared_as_a_string():
    assert found("en-de", "7" * 5000, "7" * 5000) == []
    assert len(found("en-de", "7" * 5000, "7" * 4999 + "8")) == 1


def test_a_date_in_digits_is_read_in_the_languages_order():
    [swapped] = found("en-de", "It was on March 4, 2021.", "Es war am 3.4.2021.")
    assert swapped.message == "“March 4” became “3.4.2021”, with the day and the month swapped."
    assert len(found("de-en", "Es war am 4.3.2021.", "It was on April 3, 2021.")) == 1


def test_a_minus_sign_that_was_added():
    [added] = found("en-de", "It was 5 degrees.", "Es waren -5 Grad.")
    assert added.message == "“5” became “-5”, with a minus sign."
