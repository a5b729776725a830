"""A language's code in NLLB, M2M100 and mBART, over the lists in transformers' own sources."""

import ast
import re
from importlib import util
from pathlib import Path

import langcodes
import pytest

from copylab import LabError
from copylab.languages.language import Language
from copylab.systems import language_codes
from languages.codes import ALL, FLORES_200, WMT

# Checked by hand: the tag, then its code in NLLB, M2M100 and mBART-50 as a target.
TABLE = """
    ar arb_Arab ar ar_AR | az azj_Latn az az_AZ | bg bul_Cyrl bg - | bho bho_Deva - -
    bn ben_Beng bn bn_IN | ca cat_Latn ca - | cs ces_Latn cs cs_CZ | da dan_Latn da -
    de deu_Latn de de_DE | el ell_Grek el - | en eng_Latn en en_XX | es spa_Latn es es_XX
    et est_Latn et et_EE | fa pes_Arab fa fa_IR | fi fin_Latn fi fi_FI | fil tgl_Latn tl tl_XX
    fr fra_Latn fr fr_XX | gu guj_Gujr gu gu_IN | he heb_Hebr he he_IL | hi hin_Deva hi hi_IN
    hr hrv_Latn hr hr_HR | hu hun_Latn hu - | id ind_Latn id id_ID | is isl_Latn is -
    it ita_Latn it it_IT | ja jpn_Jpan ja ja_XX | kn kan_Knda kn - | ko kor_Hang ko ko_KR
    lt lit_Latn lt lt_LT | lv lvs_Latn lv lv_LV | mas - - - | ml mal_Mlym ml ml_IN
    mr mar_Deva mr mr_IN | nl nld_Latn nl nl_XX | no nob_Latn no - | pa pan_Guru pa -
    pl pol_Latn pl pl_PL | pt por_Latn pt pt_XX | ro ron_Latn ro ro_RO | ru rus_Cyrl ru ru_RU
    sk slk_Latn sk - | sl slv_Latn sl sl_SI | sr srp_Cyrl sr - | sv swe_Latn sv sv_SE
    sw swh_Latn sw sw_KE | ta tam_Taml ta ta_IN | te tel_Telu - te_IN | th tha_Thai th th_TH
    tr tur_Latn tr tr_TR | uk ukr_Cyrl uk uk_UA | ur urd_Arab ur ur_PK | vi vie_Latn vi vi_VN
    zh zho_Hans zh zh_CN | zu zul_Latn zu - | zh_TW zho_Hant - - | zh_HK zho_Hant - -
    sr_Latn_RS - - - | sr_Latn - - - | sh - - - | cmn zho_Hans zh zh_CN | cmn_Hant zho_Hant - -
    yue yue_Hant - - | yue_Hans - - - | iw heb_Hebr he he_IL | jv jav_Latn jv - | jw jav_Latn jv -
    ms zsm_Latn ms - | uz uzn_Latn uz - | uz_Cyrl - - - | sq als_Latn sq - | ku kmr_Latn - -
    mn khk_Cyrl mn mn_MN | ne npi_Deva ne ne_NP | tl tgl_Latn tl tl_XX | ps pbt_Arab ps ps_AF
    ckb ckb_Arab - - | nb nob_Latn no - | nn nno_Latn - - | prs prs_Arab fa fa_IR | tw twi_Latn - -
    ak aka_Latn - - | ff fuv_Latn ff - | qu quy_Latn - - | mg plt_Latn mg - | yi ydd_Hebr yi -
    or ory_Orya or - | om gaz_Latn - - | ay ayr_Latn - - | nso nso_Latn ns - | sat sat_Beng - -
    ks kas_Arab - - | crh crh_Latn - - | acm acm_Arab - - | pa_PK - - - | hi_Latn - - -
    ekk_Latn est_Latn et et_EE | fil_Latn tgl_Latn tl tl_XX | gug_Latn grn_Latn - -
"""
EXPECTED = {
    tag: [None if code == "-" else code for code in codes]
    for tag, *codes in map(str.split, re.split(r"[|\n]", TABLE.strip()))
}
# FLORES-200 names these by a variety, and M2M100 and mBART by the language that it belongs to.
VARIETIES = dict(
    pair.split(":")
    for pair in """als:sq arb:ar azj:az fuv:ff khk:mn lvs:lv nob:no npi:ne nso:ns ory:or pbt:ps
    pes:fa plt:mg prs:fa swh:sw tgl:tl uzn:uz ydd:yi zsm:ms""".split()
)


def listed(model):
    """Read the list without importing transformers, which takes seconds."""
    if not (spec := util.find_spec("transformers")):
        pytest.skip("needs the extra copylab[hf]")
    source = Path(spec.origin).parent / "models" / model / f"tokenization_{model}.py"
    [value] = [
        node.value
        for node in ast.parse(source.read_text()).body
        if isinstance(node, ast.Assign) and node.targets[0].id == "FAIRSEQ_LANGUAGE_CODES"
    ]
    return ast.literal_eval(value)


@pytest.fixture(scope="module")
def models():
    return listed("nllb"), listed("m2m_100")["m2m100"], listed("mbart50")


def code(tag, codes, side="target"):
    return language_codes.code_for(Language.read(tag), codes, side)


def test_the_codes_that_users_type(models):
    assert {tag: [code(tag, codes) for codes in models] for tag in EXPECTED} == EXPECTED


def test_every_wmt_code(models):
    expected = {tag: EXPECTED.get(tag) or EXPECTED[tag.partition("_")[0]] for tag in WMT}
    assert {tag: [code(tag, codes) for codes in models] for tag in WMT} == expected


@pytest.mark.parametrize("side", ["source", "target"])
def test_every_flores_code_in_nllb(models, side):
    expected = {tag: tag for tag in [*FLORES_200, *models[0]]}
    expected |= {"arb_Latn": None, "min_Arab": None, "sat_Olck": "sat_Beng"}
    assert {tag: code(tag, models[0], side) for tag in expected} == expected


def test_every_flores_code_in_m2m100_and_mbart(models):
    for codes in (models[1], models[2], listed("mbart"), listed("m2m_100")["wmt21"]):
        own = {one.partition("_")[0]: one for one in codes}
        short = {tag: VARIETIES.get(tag[:3]) or langcodes.get(tag).language for tag in FLORES_200}
        expected = {tag: own.get(short[tag]) for tag in FLORES_200}
        expected |= {"arb_Latn": None, "zho_Hant": None}
        assert {tag: code(tag, codes) for tag in FLORES_200} == expected


def test_a_model_with_one_code_reads_both_scripts(models):
    assert [code("zh_TW", codes, "source") for codes in models] == ["zho_Hant", "zh", "zh_CN"]
    assert [code("sr_Latn", codes, "source") for codes in models] == [None, "sr", None]
    assert [code("arb_Latn", codes, "source") for codes in models] == [None, None, None]


def test_a_bare_code_gets_what_it_got_in_earlier_releases(models):
    """That is why their systems may be reused. A tag with a script has another reuse key."""
    for bare in {langcodes.get(tag).language for tag in ALL}:
        tag = langcodes.get(bare)
        for codes in models:
            regional = sorted(one for one in codes if re.fullmatch(f"{bare}_[A-Z]{{2}}", one))
            tried = [f"{tag.to_alpha3()}_{tag.maximize().script}", bare, *regional]
            if earlier := [one for one in tried if one in codes]:
                assert code(bare, codes) == code(bare, codes, "source") == earlier[0]


def test_a_missing_language_is_refused_by_name(models):
    with pytest.raises(LabError, match=r"no language code for 'mas_KE'.* --source-code"):
        language_codes.require_code(Language.of("mas_KE"), models[0], "source")


def test_codes_and_tags_are_found_in_a_vocabulary():
    vocabulary = ["▁de", "de", "deu_Latn", "__de__", "de_DE", "<s>", ">>cmn_Hant<<", "<2de>", "<2>"]
    codes = {"deu_Latn": "deu_Latn", "de": "__de__", "de_DE": "de_DE"}
    assert language_codes.codes_in(vocabulary) == codes
    assert language_codes.tags_in(vocabulary) == {"cmn_Hant": ">>cmn_Hant<<", "de": "<2de>"}


@pytest.mark.parametrize(
    ("tags", "target", "wanted"),
    [
        (">>cmn<< >>cmn_Hans<< >>cmn_Hant<< >>yue_Hant<<", "zh_TW", ">>cmn_Hant<<"),
        (">>srp_Cyrl<< >>srp_Latn<< >>hrv<<", "sr_Latn_RS", ">>srp_Latn<<"),
        (">>pt<< >>pt_BR<< >>pt_PT<<", "pt_BR", ">>pt_BR<<"),
        ("<2zh> <2zh_Hant> <2de>", "zh_CN", "<2zh>"),
    ],
)
def test_the_warning_names_the_tag(tags, target, wanted):
    tags, target = language_codes.tags_in(tags.split()), Language.of(target)
    assert f"--prefix '{wanted}'" in language_codes.check_prefix(None, tags, target)
    assert language_codes.check_prefix(wanted, tags, target) is None
    assert language_codes.check_prefix("", tags, target) is None
