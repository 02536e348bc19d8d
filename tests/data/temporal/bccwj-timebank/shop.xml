<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE BCCWJ_TimeML SYSTEM "absent.dtd">
<BCCWJ_TimeML><TEXT>
<TIMEX3 functionInDocument="CREATION_TIME" type="DATE" value="2003-09-09" tid="t0" />
<mergedSample sampleID="PN3c_00008"><article><paragraph>
<sentence>客が<TIMEX3 tid="t1" type="DATE" value="2003-09-08" valueFromSurface="XXXX-XX-08">八日</TIMEX3>に<EVENT class="OCCURRENCE" eid="e1">来</EVENT>て傘を<EVENT class="OCCURRENCE" eid="e2">買っ</EVENT>た。</sentence>
<sentence>店主は品を<EVENT class="OCCURRENCE" eid="e3">増やす</EVENT>。</sentence>
</paragraph></article></mergedSample>
<MAKEINSTANCE eventID="e1" eiid="ei1" />
<MAKEINSTANCE eventID="e2" eiid="ei2" />
<MAKEINSTANCE eventID="e3" eiid="ei3" />
<TLINK timeID="t0" task="DCT" relTypeA="after" relTypeB="after" relTypeC="after" relatedToEventInstance="ei1" />
<TLINK timeID="t0" task="DCT" relTypeA="after" relTypeB="after" relTypeC="after" relatedToEventInstance="ei2" />
<TLINK timeID="t0" task="DCT" relTypeA="before" relTypeB="before" relTypeC="before" relatedToEventInstance="ei3" />
<TLINK timeID="t1" task="T2E" relTypeA="contains" relTypeB="contains" relTypeC="contains" relatedToEventInstance="ei1" />
<TLINK eventInstanceID="ei1" task="E2E" relTypeA="before" relTypeB="before" relTypeC="before" relatedToEventInstance="ei2" />
<TLINK eventInstanceID="ei2" task="MAT" relTypeA="before" relTypeB="before" relTypeC="before" relatedToEventInstance="ei3" />
</TEXT></BCCWJ_TimeML>
