<?xml version="1.0" encoding="EUC-JP"?>
<corpus lang="japanese">
<lexelt item="aida">
<instance id="aida.001" artid="00201" udc="625.1">
<context>
<mor pos="1">電車</mor>
<mor pos="420">が</mor>
<mor pos="1">山</mor>
<mor pos="420">の</mor>
<head><mor pos="1">間</mor></head>
<mor pos="420">を</mor>
<mor pos="200" bfm="走る">走る</mor>
<mor pos="468">。</mor>
</context>
</instance>
<instance id="aida.002" artid="00202" udc="(091)796.03<1994>">
<context>
<mor pos="1">父</mor>
<mor pos="420">は</mor>
<mor pos="1">昼</mor>
<mor pos="420">の</mor>
<head><mor pos="1">間</mor></head>
<mor pos="420">に</mor>
<mor pos="200" bfm="眠る">眠る</mor>
<mor pos="468">。</mor>
</context>
</instance>
<instance id="aida.003" artid="00202" udc="(091)796.03<1994>">
<context>
<mor pos="1">兄</mor>
<mor pos="420">は</mor>
<mor pos="1">冬</mor>
<mor pos="420">の</mor>
<head><mor pos="1">間</mor></head>
<mor pos="420">に</mor>
<mor pos="200" bfm="眠る">眠っ</mor>
<mor pos="440" bfm="た">た</mor>
<mor pos="468">。</mor>
</context>
</instance>
</lexelt>
<lexelt item="akeru">
<instance id="akeru.001" artid="00203" udc="625.7">
<context>
<mor pos="1">車掌</mor>
<mor pos="420">が</mor>
<mor pos="1">窓</mor>
<mor pos="420">を</mor>
<head><mor pos="200" bfm="開ける">開け</mor></head>
<mor pos="440" bfm="た">た</mor>
<mor pos="468">。</mor>
</context>
</instance>
<instance id="akeru.002" artid="00204" udc="796.357">
<context>
<mor pos="1">叔父</mor>
<mor pos="420">が</mor>
<mor pos="1">店</mor>
<mor pos="420">を</mor>
<head><mor pos="200" bfm="開ける">開ける</mor></head>
<mor pos="468">。</mor>
</context>
</instance>
</lexelt>
</corpus>
