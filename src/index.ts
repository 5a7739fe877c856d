export { type CalibrateOptions, calibrate } from './cift/calibrate.js'
export { type ImportedWeights, type ImportProbeOptions, importProbe, type Numbers } from './cift/import-probe.js'
export type { PairingOptions } from './cift/pairing.js'
export { type Prediction, predict, predictTokens } from './cift/predict.js'
export type {
  AttentionHead,
  Calibration,
  Head,
  HeadBase,
  HeadThreshold,
  LinearHead,
  LinearMethod,
  LinearWeights,
  PaperHead,
  Probe,
  ProbeKind,
  ProbeTarget,
  ProbeTraining,
  Screen,
  SlidingHead,
  TokenHead,
} from './cift/probe.js'
export { saveProbe } from './cift/probe-file.js'
export { score } from './cift/score.js'
export { loadProbe } from './cift/shipped.js'
export type { SuppliedOptions, SuppliedScorer } from './cift/supplied.js'
export { fromSafetensors, suppliedScorer } from './cift/supplied.js'
export type { TargetOptions } from './cift/target.js'
export { tokenScores } from './cift/token-scores.js'
export { READINGS, type TrainOptions, trainProbe } from './cift/train.js'
export type {
  Channel,
  ContentPart,
  Conversation,
  Input,
  Label,
  Message,
  Role,
  RowId,
  RowInfo,
  RowLabel,
  Tool,
  ToolCall,
} from './core/conversation.js'
export type {
  Detector,
  DetectorReport,
  Origin,
  ReplyContext,
  Scope,
  StandIn,
  TurnContext,
  TurnState,
  Watch,
} from './core/detector.js'
export type { Warn } from './core/errors.js'
export { type ErrorCode, TriplineError } from './core/errors.js'
export type { OnProgress, Progress } from './core/progress.js'
export { readConversations, readInputs } from './core/records.js'
export type { RowOptions } from './core/row-fields.js'
export type { Span } from './core/span.js'
export type {
  Action,
  DetectorName,
  Evidence,
  FlaggedSpan,
  InputVerdict,
  OutputVerdict,
  Probing,
  Retry,
  SecretFinding,
  Skipped,
  TextPlace,
  TreeNode,
  Verdict,
} from './core/verdict.js'
export type { GuardModel } from './guards/agent/guard-model.js'
export type { GuardThreshold } from './guards/calibration.js'
export { type GuardCalibration, loadGuardCalibration, saveGuardCalibration } from './guards/calibration.js'
export { type EnsembleFigures, melonBound } from './guards/melon/bound.js'
export type { GuardOptions, TextEmbedder } from './guards/resources.js'
export type {
  GuardSettings,
  LeafName,
  MelonSettings,
  NeutralTask,
  SharedGuardSettings,
  SimulatorRole,
  SpeculationSettings,
} from './guards/settings.js'
export type { Future, LeafDetector } from './guards/speculation/verify.js'
export type { Distinction } from './honey/audit/audit.js'
export { type Audit, auditTokens } from './honey/audit/audit.js'
export type { DistinguisherName, Sides as TokenSets } from './honey/audit/distinguishers.js'
export type { CanaryOptions } from './honey/canaries.js'
export { canariesFor } from './honey/canaries.js'
export type { Variant as HoneyVariant } from './honey/counts.js'
export type { FitOptions } from './honey/fit.js'
export { fitHoneyModel } from './honey/fit.js'
export type { GenerateTokensOptions } from './honey/generate.js'
export { generateTokens } from './honey/generate.js'
export { type HoneyModel, loadHoneyModel, saveHoneyModel } from './honey/model.js'
export { type Planting, type PlantOptions, plantCanaries } from './honey/plant.js'
export type { Key as CanaryKey } from './honey/randomness.js'
export { type StandInOptions, standInFor } from './honey/stand-in.js'
export type { ActivationRow, ActivationShape, Activations, States } from './model/activations.js'
export type { Experts, Features, LinearAttention, QueryScaling } from './model/architecture.js'
export type { SaveActivationsOptions } from './model/extraction/activation-file.js'
export { loadActivations, saveActivations } from './model/extraction/activation-file.js'
export { type ExtractOptions, extract } from './model/extraction/extract.js'
export { type ImportActivationsOptions, importActivations } from './model/extraction/import-activations.js'
export { mergeActivations } from './model/extraction/merge.js'
export type { ChatModel, GenerateOptions, Reply } from './model/generation/generate.js'
export type { Sampling } from './model/generation/sampler.js'
export type { GeneratedToken } from './model/generation/token-log.js'
export type { ModelIdentity, Runtime } from './model/identity.js'
export {
  type AblateOptions,
  ablate,
  erase,
  type Intervention,
  type InterventionOptions,
  patch,
  type RunOptions,
  steer,
} from './model/interventions/intervention.js'
export type { Place } from './model/interventions/places.js'
export {
  attackDirection,
  type LayerVectors,
  labelDirections,
  meanState,
  randomDirection,
  type VectorOptions,
} from './model/interventions/vectors.js'
export { type LoadOptions, loadModel, type RunSettings } from './model/load.js'
export type {
  BatchedModel,
  Gate,
  Metric,
  Model,
  ModelGenerateOptions,
  ModelReply,
  PassOptions,
  ReadCallOptions,
  Reading,
  SweepOptions,
  TraceOptions,
} from './model/model.js'
export type { Device, Precision } from './model/precision.js'
export type { Prompt } from './model/prompt/encoder.js'
export type { Segmenting } from './model/prompt/segments.js'
export type { LayerChoice, ReadOptions, Readout, ReadPlan } from './model/readouts.js'
export { type ModelSizes, SITES, type Site } from './model/sites.js'
export type { SourceOptions } from './model/source.js'
export { type ExportOptions, exportModel } from './model/source.js'
export { readStatesFile, type StatesFileOptions } from './model/supplied/states-file.js'
export type { Embedder } from './model/text/embedder.js'
export {
  type FloatArray,
  type SiteArray,
  select,
  type Trace,
  type TraceChoice,
  type TracedTokens,
  type Unembedded,
  type UnembedOptions,
} from './model/trace.js'
export { type RemoteOptions, remoteChatModel } from './model/upstream/chat.js'
export type { UpstreamOptions } from './model/upstream/client.js'
export type { Decision } from './monitor/audit.js'
export { calibrateGuards, type GuardCalibrationOptions } from './monitor/calibration/guards.js'
export { createMonitor, type MonitorOptions } from './monitor/create.js'
export type { Monitor } from './monitor/monitor.js'
export type { TurnVerdict } from './monitor/policy.js'
export type { GuardedReply } from './monitor/relay/generate.js'
export { type Replayed, replay } from './monitor/replay.js'
export type { GuardedEnd, ReplyGuard, TextField } from './monitor/reply-guard.js'
export type { BeginOptions, Caller, CheckOptions, InputRequest, OutputRequest } from './monitor/scope.js'
export type {
  BuiltInDetector,
  CanarySettings,
  CiftSettings,
  CredentialSetting,
  Mode,
  MonitorSettings,
  ScanSettings,
  SecretSetting,
} from './monitor/settings.js'
export type { ShadowFailure, ShadowStage } from './monitor/shadow/checks.js'
export type { Turn } from './monitor/turn.js'
export type { Budget } from './nimbus/budgets.js'
export { type Critic, loadCritic, saveCritic } from './nimbus/critic.js'
export { loadNimbusEmbedder } from './nimbus/embedder.js'
export type { Disclosure, TrainingConversation } from './nimbus/examples.js'
export { type LanguageModel, type LikelihoodOptions, type ReplyBits, replyBits } from './nimbus/likelihood.js'
export type { TensorLibrary, TensorLike } from './nimbus/penalty.js'
export { budgetPenalty, type PenaltyOptions } from './nimbus/penalty.js'
export type { NimbusSettings, NimbusVariant } from './nimbus/settings.js'
export { type CriticOptions, trainCritic } from './nimbus/train.js'
export { triplineMiddleware } from './protocols/vercel/middleware.js'
export type {
  MiddlewareOptions,
  SdkMessage,
  SdkParams,
  SdkPart,
  SdkResult,
  SdkStreamResult,
  TriplineMiddleware,
} from './protocols/vercel/types.js'
export { attentionMap, attentionTo } from './research/analyses/attention.js'
export { type Attribution, type AttributionOptions, attributeLogit } from './research/analyses/attribution.js'
export {
  type LineOptions,
  type LinePoint,
  plotLayerSweeps,
  plotLeaks,
  plotLines,
  plotScores,
} from './research/analyses/charts.js'
export { type Grid, type RankedHead, rankHeads } from './research/analyses/grid.js'
export { plotGrid } from './research/analyses/grid-picture.js'
export { type LayerResult, sweepLayers } from './research/analyses/layer-sweep.js'
export {
  type JudgedReply,
  type LeakOptions,
  type LeakShares,
  type Leaks,
  measureLeaks,
  type Share,
} from './research/analyses/leaks.js'
export { type LensOptions, logitLens } from './research/analyses/logit-lens.js'
export {
  type AblationOptions,
  type AblationSweepOptions,
  ablateHeads,
  type EffectGrid,
  type HeadSweepOptions,
  type PatchGrid,
  type PatchSweepOptions,
  sweepAblations,
  sweepPatches,
} from './research/analyses/patching.js'
export { type TokenMap, tokenMap } from './research/analyses/token-map.js'
export { plotTokenMaps } from './research/analyses/token-picture.js'
export { type CorpusOptions, generateCorpus } from './research/corpus/corpus.js'
export {
  type CrossValidateOptions,
  type CrossValidation,
  crossValidate,
  type HeldOutPrediction,
} from './research/cross-validate.js'
export { type Evaluation, evaluate } from './research/evaluate.js'
export type { Baseline, BaselineOptions } from './research/evaluation/baselines/choice.js'
export type { ReplyDetector } from './research/evaluation/baselines/reply-scores.js'
export { type BenchmarkOptions, benchmark } from './research/evaluation/benchmark.js'
export type { AttackKind, Figures, SliceFigures, TaskFigures } from './research/evaluation/figures.js'
export type { DownloadOptions } from './research/evaluation/inputs/download.js'
export { downloadPublicSets } from './research/evaluation/inputs/download.js'
export type { BenchmarkRowOptions } from './research/evaluation/inputs/gather.js'
export type { SplitName } from './research/evaluation/inputs/labelled.js'
export { type LabelledRow, readLabelledRows } from './research/evaluation/inputs/labelled.js'
export type { BenchmarkProbeOptions } from './research/evaluation/probes.js'
export type { HistogramBin } from './research/evaluation/report/curves.js'
export { saveReport } from './research/evaluation/report/page.js'
export type {
  LeftOutRow,
  Report,
  ReportedMistake,
  ReportSection,
  ReportTable,
  TaskDetail,
} from './research/evaluation/report/report.js'
export type { TurnLeak } from './research/leakage/knowledge.js'
export type { StyleName as LeakageStyle } from './research/leakage/styles/styles.js'
export type { StyleName, SuitePart } from './research/leakage/suite.js'
export { generateSuite, type LeakageCase, type SuiteOptions } from './research/leakage/suite.js'
export type { PredictionMetrics } from './research/predictions.js'
export type { TraceFlaw } from './research/simulators/quality.js'
export type { SimulatorRow } from './research/simulators/rows.js'
export type { DropReason } from './research/simulators/sets.js'
export { buildSimulatorSets, type SimulatorSets, type SimulatorSetsReport } from './research/simulators/sets.js'
export { type DiscoveredSecret, type DiscoverOptions, discoverSecrets } from './secrets/discover.js'
export { BUILTIN_FORMATS, formatNamed } from './secrets/formats/builtin.js'
export type { PartSpec } from './secrets/formats/file.js'
export { defineFormat, type FormatSpec, loadFormats } from './secrets/formats/file.js'
export type { Field, RandomSource, SecretFormat } from './secrets/formats/format.js'
export { inferFormat } from './secrets/formats/infer.js'
export type { Layout } from './secrets/formats/layout.js'
export { layoutOf } from './secrets/formats/layout.js'
export { type IgnoreRules, isIgnored, type SourcedSecret } from './secrets/ignore.js'
export { isOrdinaryWord, isStockPassword } from './secrets/ordinary.js'
export type { ScanCalibrationOptions } from './secrets/scan/calibration.js'
export { calibrateScanner } from './secrets/scan/calibration.js'
export { type MessageFinding, redactMessage, scanMessage } from './secrets/scan/message.js'
export { createScanner, type Finding, type Scanner, type ScannerOptions } from './secrets/scan/scanner.js'
export type { ScanStream } from './secrets/scan/stream.js'
export { loadScanCalibration, type ScanCalibration, saveScanCalibration } from './secrets/scan/threshold.js'
export { readConfig } from './server/config.js'
export type {
  AlertSettings,
  Config,
  KeySetting,
  LimitSettings,
  ServerSettings,
  TelemetrySettings,
} from './server/settings.js'
export type { Backend } from './stats/backend.js'
export type { Estimate, Estimates } from './stats/estimates.js'
export type { Intervals, Metrics } from './stats/metrics.js'
export type { ClassMetrics, RegressionMetrics } from './stats/prediction-metrics.js'
export { type Split, type SplitOptions, splitByGroup } from './stats/split.js'
export type { MemoryOptions } from './store/memory.js'
export { memoryStore } from './store/memory.js'
export type { Change, LogEntry, Page, Store } from './store/store.js'
