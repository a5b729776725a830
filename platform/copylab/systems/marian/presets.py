"""Ready-made models and training schedules, as Marian's own flags."""

from dataclasses import dataclass

from copylab.systems.marian.options import Options, parse


@dataclass(frozen=True)
class Preset:
    merges: int
    model: str
    schedule: str

    def options(self, fine_tuning: bool) -> Options:
        """A model that is fine-tuned brings its own architecture, and needs a gentler rate."""
        options = parse(f"{_COMMON} {self.schedule}")
        if not fine_tuning:
            return parse(self.model) | options
        return options | {"learn-rate": [f"{float(options['learn-rate'][0]) / 3:.3g}"]}


# Cross-entropy comes first, so it decides when to stop: BLEU stays at 0 early in training.
_COMMON = """
    --valid-metrics ce-mean-words bleu --cost-type ce-mean-words --sync-sgd --max-length 126
    --early-stopping 5 --keep-best --overwrite --lr-report --quiet-translation --quiet-validation
    --maxi-batch-sort trg --normalize 0.6"""

# Not --transformer-preprocess n: Marian 1.12 trains such a model well and decodes it wrongly, since
# its decoder leaves the cached keys of self-attention unnormalised.
_SMALL_TRANSFORMER = "--type transformer --tied-embeddings-all --transformer-ffn-activation relu"
_ON_CPUS = """
    --optimizer-params 0.9 0.98 1e-9 --clip-norm 0 --exponential-smoothing 0.01
    --guided-alignment-weight 0.3 --mini-batch 64 --maxi-batch 100 --workspace 512
    --beam-size 1 --valid-mini-batch 32 --max-length-factor 2"""

PRESETS = {
    "cpu": Preset(
        merges=4_000,
        model=f"""{_SMALL_TRANSFORMER} --dim-emb 128 --enc-depth 2 --dec-depth 2
                  --transformer-heads 4 --transformer-dim-ffn 256 --transformer-depth-scaling""",
        schedule=f"""{_ON_CPUS} --mini-batch-words 1000 --learn-rate 0.0035 --lr-warmup 400
                     --lr-decay-inv-sqrt 800 --after 8000u --disp-freq 50u --valid-freq 1000u
                     --save-freq 250u""",
    ),
    "tiny": Preset(
        merges=300,
        model=f"""{_SMALL_TRANSFORMER} --dim-emb 64 --enc-depth 2 --dec-depth 1
                  --transformer-heads 2 --transformer-dim-ffn 128""",
        schedule=f"""{_ON_CPUS} --mini-batch-words 600 --learn-rate 0.004 --lr-warmup 100
                     --lr-decay-inv-sqrt 800 --after 2000u --disp-freq 25u --valid-freq 250u
                     --save-freq 250u""",
    ),
    # Vaswani et al. (2017).
    "transformer-base": Preset(
        merges=32_000,
        model="""--type transformer --tied-embeddings-all --dim-emb 512 --enc-depth 6 --dec-depth 6
                 --transformer-heads 8 --transformer-dim-ffn 2048
                 --transformer-ffn-activation relu""",
        schedule="""--transformer-dropout 0.1 --label-smoothing 0.1 --learn-rate 0.0003
                    --lr-warmup 16000 --lr-decay-inv-sqrt 16000 --optimizer-params 0.9 0.98 1e-9
                    --clip-norm 0 --exponential-smoothing 1e-4 --mini-batch-fit --workspace 9500
                    --mini-batch 1000 --maxi-batch 1000 --early-stopping 10 --beam-size 6
                    --valid-mini-batch 16 --disp-freq 500u --valid-freq 5000u --save-freq 5000u""",
    ),
    # Knowles and Koehn (2018) follow Edinburgh's WMT16 systems, whose sizes these are.
    "rnn": Preset(
        merges=89_500,
        model="--type s2s --dim-emb 500 --dim-rnn 1024 --enc-cell gru --dec-cell gru",
        schedule="""--learn-rate 0.0001 --clip-norm 1 --exponential-smoothing 1e-4 --max-length 50
                    --mini-batch 80 --maxi-batch 100 --workspace 3000 --early-stopping 10
                    --beam-size 6 --valid-mini-batch 16 --disp-freq 500u --valid-freq 10000u
                    --save-freq 10000u""",
    ),
}

# For fine-tuning a model that was trained elsewhere, whose schedule is not known.
CAUTIOUS = Preset(
    merges=0,
    model="",
    schedule="""--mini-batch-words 1000 --mini-batch 64 --maxi-batch 100 --learn-rate 0.0001
                --lr-warmup 100 --optimizer-params 0.9 0.98 1e-9 --clip-norm 0 --beam-size 1
                --valid-mini-batch 16 --disp-freq 20u --valid-freq 200u --save-freq 200u""",
)
