"""The passes of onnxruntime's optimiser, which has no call that lists them.

It ignores a name that it does not know. Those that only enable other passes come last.
"""

_NAMES = """
    NoopElimination ExpandElimination CastElimination CastChainElimination UnsqueezeElimination
    EliminateIdentity EliminateSlice PreShapeNodeElimination FuseReluClip DivMulFusion
    NotWhereFusion GemmSumFusion GemmTransposeFusion GemmActivationFusion MatMulAddFusion
    MatMulScaleFusion MatmulTransposeFusion MatMulActivationFusion ReshapeFusion Pad_Fusion
    GatherToSliceFusion GatherSliceToSplitFusion SliceConcatToSpaceToDepthFusion
    FastGeluFusion QuickGeluFusion BiasGeluFusion GeluFusionL1 GeluFusionL2 SwiGluFusion
    LayerNormFusionL1 LayerNormFusionL2 SimplifiedLayerNormFusion SkipLayerNormFusion
    BiasSoftmaxFusion DoubleQDQPairsRemover ClipQuantRewrite ReluQuantRewrite
    DynamicQuantizeMatMulFusion MatMulIntegerToFloatFusion QDQSelectorActionTransformer
    QDQS8ToU8Transformer QDQPropagationTransformer QDQFinalCleanupTransformer
    FuseFp16InitializerToFp32NodeTransformer TransposeOptimizer CommonSubexpressionElimination
    ConstantSharing ConstantFolding"""
PASSES = tuple(_NAMES.split())
