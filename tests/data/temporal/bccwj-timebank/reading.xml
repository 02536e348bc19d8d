<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE BCCWJ_TimeML SYSTEM "absent.dtd">
<BCCWJ_TimeML><TEXT>
<TIMEX3 functionInDocument="CREATION_TIME" type="DATE" value="2001-02-12" tid="t0" />
<mergedSample sampleID="PN1a_00001"><article><paragraph>
<sentence><TIMEX3 tid="t1" type="DATE" value="2001-02-11" valueFromSurface="XXXX-XX-XX">昨日</TIMEX3>、太郎は本を<EVENT class="OCCURRENCE" eid="e1"><ruby rubyText="よ">読</ruby>ん</EVENT>だ。</sentence>
<sentence>花子は<quote>「<sentence><TIMEX3 tid="t2" type="DATE" value="2002" valueFromSurface="XXXX">来年</TIMEX3>店を<EVENT class="OCCURRENCE" eid="e2"><sampling type="start" />開く</EVENT></sentence>」</quote>と<EVENT class="REPORTING" eid="e3">話し</EVENT>ている。</sentence>
<sentence><EVENT class="OCCURRENCE" eid="e4">降っ</EVENT>ていた雨は<TIMEX3 tid="t3" type="TIME" value="2001-02-12TMO" valueFromSurface="XXXX-XX-XXTMO">今朝</TIMEX3><EVENT class="OCCURRENCE" eid="e5">やみ</EVENT>、町は<EVENT class="STATE" eid="e6">静か</EVENT>だ。</sentence>
<sentence><TIMEX3 tid="t4" type="DATE" value="2000-SP" valueFromSurface="XXXX-SP">去年の春</TIMEX3>に<EVENT class="ASPECTUAL" eid="e7">始まっ</EVENT>た工事は<TIMEX3 tid="t5" type="DURATION" value="P1Y" valueFromSurface="P1Y">一年</TIMEX3><EVENT class="OCCURRENCE" eid="e8">続け</EVENT>る。</sentence>
</paragraph></article></mergedSample>
<MAKEINSTANCE eventID="e1" eiid="ei1" />
<MAKEINSTANCE eventID="e2" eiid="ei2" />
<MAKEINSTANCE eventID="e3" eiid="ei3" />
<MAKEINSTANCE eventID="e4" eiid="ei4" />
<MAKEINSTANCE eventID="e5" eiid="ei5" />
<MAKEINSTANCE eventID="e6" eiid="ei6" />
<MAKEINSTANCE eventID="e7" eiid="ei7" />
<MAKEINSTANCE eventID="e8" eiid="ei8" />
<TLINK timeID="t0" task="DCT" relTypeA="after" relTypeB="after" relTypeC="after" relatedToEventInstance="ei1" />
<TLINK timeID="t0" task="DCT" relTypeA="before" relTypeB="before" relTypeC="before" relatedToEventInstance="ei2" />
<TLINK timeID="t0" task="DCT" relTypeA="during" relTypeB="contains" relTypeC="equal" relatedToEventInstance="ei3" />
<TLINK timeID="t0" task="DCT" relTypeA="after" relTypeB="after" relTypeC="after" relatedToEventInstance="ei4" />
<TLINK timeID="t0" task="DCT" relTypeA="during" relTypeB="during" relTypeC="during" relatedToEventInstance="ei6" />
<TLINK timeID="t0" task="DCT" relTypeA="after" relTypeB="after" relTypeC="after" relatedToEventInstance="ei7" />
<TLINK timeID="t0" task="DCT" relTypeA="before" relTypeB="before" relTypeC="during" relatedToEventInstance="ei8" />
<TLINK timeID="t0" task="DCT" relTypeA="after" relTypeB="after" relTypeC="after" relatedToEventInstance="ei99" />
<TLINK timeID="t1" task="T2E" relTypeA="contains" relTypeB="contains" relTypeC="contains" relatedToEventInstance="ei1" />
<TLINK timeID="t2" task="T2E" relTypeA="contains" relTypeB="contains" relTypeC="contains" relatedToEventInstance="ei2" />
<TLINK timeID="t2" task="T2E" relTypeA="after" relTypeB="after" relTypeC="after" relatedToEventInstance="ei3" />
<TLINK timeID="t3" task="T2E" relTypeA="contains" relTypeB="contains" relTypeC="contains" relatedToEventInstance="ei5" />
<TLINK timeID="t4" task="T2E" relTypeA="contains" relTypeB="contains" relTypeC="contains" relatedToEventInstance="ei7" />
<TLINK timeID="t5" task="T2E" relTypeA="equal" relTypeB="equal" relTypeC="equal" relatedToEventInstance="ei8" />
<TLINK timeID="t5" task="T2E" relTypeA="started-by" relTypeB="started-by" relTypeC="started-by" relatedToEventInstance="ei7" />
<TLINK eventInstanceID="ei1" task="E2E" relTypeA="before" relTypeB="before" relTypeC="before" relatedToEventInstance="ei2" />
<TLINK eventInstanceID="ei2" task="E2E" relTypeA="after" relTypeB="after" relTypeC="after" relatedToEventInstance="ei3" />
<TLINK eventInstanceID="ei4" task="E2E" relTypeA="meets" relTypeB="meets" relTypeC="meets" relatedToEventInstance="ei5" />
<TLINK eventInstanceID="ei6" task="E2E" relTypeA="met-by" relTypeB="met-by" relTypeC="met-by" relatedToEventInstance="ei5" />
<TLINK eventInstanceID="ei7" task="E2E" relTypeA="starts" relTypeB="starts" relTypeC="starts" relatedToEventInstance="ei8" />
<TLINK eventInstanceID="ei1" task="MAT" relTypeA="before" relTypeB="before" relTypeC="before" relatedToEventInstance="ei3" />
<TLINK eventInstanceID="ei3" task="MAT" relTypeA="vague" relTypeB="during" relTypeC="after" relatedToEventInstance="ei6" />
<TLINK eventInstanceID="ei6" task="MAT" relTypeA="during" relTypeB="during" relTypeC="during" relatedToEventInstance="ei8" />
</TEXT></BCCWJ_TimeML>
