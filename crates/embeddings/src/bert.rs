//! A sentence-transformers model of the BERT kind, such as all-MiniLM-L6-v2. A text's vector is the mean of its tokens'.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use docent_model::{Error, Result};
use docent_source::Embedder;
use ndarray::{Array1, Array2, Axis, AxisDescription, Slice};
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::wordpiece::Tokenizer;

const WEIGHTS: &str = "model.safetensors";

pub struct Local {
    name: String,
    folder: PathBuf,
    model: OnceLock<Result<Bert>>,
}

#[derive(Deserialize)]
struct Config {
    model_type: String,
    hidden_act: String,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    layer_norm_eps: f32,
}

struct Bert {
    config: Config,
    tokenizer: Tokenizer,
    /// For each token, each position and each kind of segment.
    embeddings: [Array2<f32>; 3],
    norm: Affine,
    layers: Vec<[Affine; 8]>,
}

/// A norm's weights are one row.
struct Affine(Array2<f32>, Array1<f32>);

fn unusable(folder: &Path, why: impl std::fmt::Display) -> Error {
    let needs = format!("a BERT model's config.json, tokenizer.json and {WEIGHTS}");
    Error::invalid(format!("Cannot use the model in {}: {why}. The folder needs {needs}.", folder.display()))
}

impl Local {
    pub fn new(folder: &Path) -> Result<Self> {
        let bytes = std::fs::metadata(folder.join(WEIGHTS)).map_err(|error| unusable(folder, error))?.len();
        let name = format!("local:{}:{bytes}", folder.file_name().unwrap_or_default().display());
        Ok(Self { name, folder: folder.to_owned(), model: OnceLock::new() })
    }
}

impl Embedder for Local {
    fn name(&self) -> &str {
        &self.name
    }

    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let load = || Bert::load(&self.folder).map_err(|why| unusable(&self.folder, why));
        self.model.get_or_init(load).as_ref().map(|model| model.embed(texts)).map_err(Error::clone)
    }
}

type Loaded<T> = Result<T, Box<dyn std::error::Error>>;

fn read<T: DeserializeOwned>(file: PathBuf) -> Loaded<T> {
    Ok(serde_json::from_slice(&std::fs::read(file)?)?)
}

impl Bert {
    fn load(folder: &Path) -> Loaded<Self> {
        let (config, bytes) = (read::<Config>(folder.join("config.json"))?, std::fs::read(folder.join(WEIGHTS))?);
        if (config.model_type.as_str(), config.hidden_act.as_str()) != ("bert", "gelu") {
            return Err(format!("it is a {} with {}", config.model_type, config.hidden_act).into());
        }
        let tensors = SafeTensors::deserialize(&bytes)?;
        let matrix = |name: &str| -> Loaded<Array2<f32>> {
            let tensor = Some(tensors.tensor(name)?)
                .filter(|tensor| tensor.dtype() == Dtype::F32)
                .ok_or("its weights are not 32-bit floats")?;
            let values: Vec<f32> = tensor.data().as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect();
            let width = tensor.shape().last().copied().unwrap_or(1).max(1);
            Ok(Array2::from_shape_vec((values.len() / width, width), values)?)
        };
        let affine = |name: &str| -> Loaded<Affine> {
            Ok(Affine(matrix(&format!("{name}.weight"))?, matrix(&format!("{name}.bias"))?.into_iter().collect()))
        };
        let layer = |number: usize| -> Loaded<[Affine; 8]> {
            let part = |name: &str| affine(&format!("encoder.layer.{number}.{name}"));
            Ok([
                part("attention.self.query")?,
                part("attention.self.key")?,
                part("attention.self.value")?,
                part("attention.output.dense")?,
                part("attention.output.LayerNorm")?,
                part("intermediate.dense")?,
                part("output.dense")?,
                part("output.LayerNorm")?,
            ])
        };
        let table = |kind: &str| matrix(&format!("embeddings.{kind}_embeddings.weight"));
        let model = Self {
            tokenizer: read(folder.join("tokenizer.json"))?,
            embeddings: [table("word")?, table("position")?, table("token_type")?],
            norm: affine("embeddings.LayerNorm")?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Loaded<_>>()?,
            config,
        };
        if model.has_fitting_shapes() { Ok(model) } else { Err("the shapes of its weights disagree".into()) }
    }

    fn has_fitting_shapes(&self) -> bool {
        let width = self.embeddings[0].ncols();
        let is_norm = |Affine(weight, bias): &Affine| weight.dim() == (1, width) && bias.len() == width;
        let maps = |Affine(weight, bias): &Affine, from, to| weight.dim() == (to, from) && bias.len() == to;
        let fits = |[square @ .., first_norm, widening, narrowing, second_norm]: &[Affine; 8]| {
            let wide = widening.1.len();
            square.iter().all(|part| maps(part, width, width))
                && [first_norm, second_norm].into_iter().all(is_norm)
                && maps(widening, width, wide)
                && maps(narrowing, wide, width)
        };
        self.embeddings.iter().all(|table| table.ncols() == width && table.nrows() > 0)
            && is_norm(&self.norm)
            && self.layers.iter().all(fits)
    }

    fn normalized(&self, mut states: Array2<f32>, Affine(weight, bias): &Affine) -> Array2<f32> {
        for mut row in states.rows_mut() {
            row -= row.mean().unwrap_or_default();
            row /= (row.dot(&row) / row.len() as f32 + self.config.layer_norm_eps).sqrt();
        }
        states * weight + bias
    }

    /// All the texts' tokens are rows of one matrix, and only attention keeps them apart.
    fn embed(&self, texts: &[&str]) -> Vec<Vec<f32>> {
        let [words, positions, segments] = &self.embeddings;
        let (mut tokens, mut places, mut spans) = (Vec::new(), Vec::new(), Vec::new());
        for text in texts {
            let own = self.tokenizer.tokens(text).into_iter().filter(|id| *id < words.nrows()).take(positions.nrows());
            let start = tokens.len();
            tokens.extend(own);
            places.extend(0..tokens.len() - start);
            spans.push(start..tokens.len());
        }
        let mut states = self.normalized(
            words.select(Axis(0), &tokens) + positions.select(Axis(0), &places) + segments.row(0),
            &self.norm,
        );
        let linear = |states: &Array2<f32>, Affine(weight, bias): &Affine| states.dot(&weight.t()) + bias;
        for [query, key, value, attended, first_norm, widening, narrowing, second_norm] in &self.layers {
            let [query, key, value] = [query, key, value].map(|part| linear(&states, part));
            let (mut mixed, width) =
                (Array2::zeros(states.raw_dim()), states.ncols() / self.config.num_attention_heads.max(1));
            for (span, head) in
                spans.iter().flat_map(|span| (0..self.config.num_attention_heads).map(move |head| (span, head)))
            {
                let part = |axis: AxisDescription| {
                    if axis.axis == Axis(0) {
                        Slice::from(span.clone())
                    } else {
                        Slice::from(head * width..(head + 1) * width)
                    }
                };
                let mut weights =
                    query.slice_each_axis(part).dot(&key.slice_each_axis(part).t()) / (width as f32).sqrt();
                for mut row in weights.rows_mut() {
                    let most = row.fold(f32::MIN, |most, own| most.max(*own));
                    row.mapv_inplace(|own| (own - most).exp());
                    row /= row.sum();
                }
                mixed.slice_each_axis_mut(part).assign(&weights.dot(&value.slice_each_axis(part)));
            }
            states = self.normalized(linear(&mixed, attended) + &states, first_norm);
            let wide = linear(&states, widening)
                .mapv_into(|own| own * 0.5 * (1.0 + libm::erff(own * std::f32::consts::FRAC_1_SQRT_2)));
            states = self.normalized(linear(&wide, narrowing) + &states, second_norm);
        }
        spans
            .into_iter()
            .map(|span| states.slice_axis(Axis(0), span.into()).mean_axis(Axis(0)).unwrap_or_default().to_vec())
            .collect()
    }
}
