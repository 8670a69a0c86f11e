// daystep's own version of what maps commonly use of the game's library. It has only what bears on the
// world. `alias` is this file's short form for a function of one expression.

globals
    integer LESS_THAN = 0  integer LESS_THAN_OR_EQUAL = 1  integer EQUAL = 2
    integer GREATER_THAN_OR_EQUAL = 3  integer GREATER_THAN = 4  integer NOT_EQUAL = 5
    boolean TRUE = true  boolean FALSE = false  integer JASS_MAX_ARRAY_SIZE = 32768
    integer GAME_STATE_TIME_OF_DAY = 2  integer ALLIANCE_PASSIVE = 0  integer ALLIANCE_SHARED_VISION = 5
    integer UNIT_STATE_LIFE = 0  integer UNIT_STATE_MAX_LIFE = 1  integer UNIT_STATE_MANA = 2  integer UNIT_STATE_MAX_MANA = 3
    integer UNIT_TYPE_HERO = 0  integer UNIT_TYPE_DEAD = 1  integer UNIT_TYPE_STRUCTURE = 2  integer UNIT_TYPE_SLEEPING = 23
    integer UNIT_RF_SIGHT_RADIUS = 'usir'  integer UNIT_RF_ACQUISITION_RANGE = 'uacq'  integer UNIT_RF_HP = 'uhpc'
    integer UNIT_RF_HIT_POINTS_REGENERATION_RATE = 'uhpr'
    integer PLAYER_STATE_RESOURCE_GOLD = 1  integer PLAYER_STATE_RESOURCE_LUMBER = 2  integer PLAYER_STATE_NO_CREEP_SLEEP = 25
    integer PLAYER_SLOT_STATE_EMPTY = 0  integer PLAYER_SLOT_STATE_PLAYING = 1  integer PLAYER_SLOT_STATE_LEFT = 2
    integer MAP_CONTROL_USER = 0  integer MAP_CONTROL_COMPUTER = 1  integer MAP_CONTROL_NONE = 5
    integer RACE_HUMAN = 1  integer RACE_ORC = 2  integer RACE_UNDEAD = 3  integer RACE_NIGHTELF = 4
    integer RACE_PREF_HUMAN = 1  integer RACE_PREF_ORC = 2  integer RACE_PREF_NIGHTELF = 4  integer RACE_PREF_UNDEAD = 8
    integer RACE_PREF_RANDOM = 32  integer VERSION_REIGN_OF_CHAOS = 0  integer VERSION_FROZEN_THRONE = 1
    integer CAMERA_MARGIN_LEFT = 0  integer CAMERA_MARGIN_RIGHT = 1  integer CAMERA_MARGIN_TOP = 2  integer CAMERA_MARGIN_BOTTOM = 3
    integer EVENT_GAME_VARIABLE_LIMIT = 2  integer EVENT_GAME_STATE_LIMIT = 3  integer EVENT_GAME_TIMER_EXPIRED = 4
    integer EVENT_GAME_ENTER_REGION = 5  integer EVENT_GAME_LEAVE_REGION = 6  integer EVENT_PLAYER_STATE_LIMIT = 11
    integer EVENT_PLAYER_LEAVE = 15  integer EVENT_PLAYER_CHAT = 16  integer EVENT_PLAYER_END_CINEMATIC = 17
    integer EVENT_PLAYER_UNIT_DEATH = 20  integer EVENT_UNIT_DEATH = 53  integer EVENT_WIDGET_DEATH = 89
    integer EVENT_PLAYER_HERO_LEVEL = 41  integer EVENT_UNIT_HERO_LEVEL = 78  integer EVENT_UNIT_STATE_LIMIT = 59
    integer EVENT_PLAYER_UNIT_ISSUED_ORDER = 38  integer EVENT_PLAYER_UNIT_ISSUED_POINT_ORDER = 39  integer EVENT_PLAYER_UNIT_ISSUED_TARGET_ORDER = 40
    integer EVENT_UNIT_ISSUED_ORDER = 75  integer EVENT_UNIT_ISSUED_POINT_ORDER = 76  integer EVENT_UNIT_ISSUED_TARGET_ORDER = 77
    integer EVENT_PLAYER_UNIT_DAMAGED = 308  integer EVENT_UNIT_DAMAGED = 52  integer EVENT_PLAYER_UNIT_DAMAGING = 315  integer EVENT_UNIT_DAMAGING = 314
    integer EVENT_UNIT_ACQUIRED_TARGET = 60  integer EVENT_PLAYER_UNIT_CHANGE_OWNER = 270  integer EVENT_UNIT_CHANGE_OWNER = 287
    integer EVENT_PLAYER_ALLIANCE_CHANGED = 12  integer EVENT_PLAYER_HERO_SKILL = 42  integer EVENT_UNIT_HERO_SKILL = 79
    integer EVENT_PLAYER_UNIT_SELECTED = 24  integer EVENT_UNIT_SELECTED = 57
    integer EVENT_PLAYER_UNIT_DESELECTED = 25  integer EVENT_UNIT_DESELECTED = 58
    integer EVENT_PLAYER_UNIT_DROP_ITEM = 48  integer EVENT_UNIT_DROP_ITEM = 85
    integer EVENT_PLAYER_UNIT_PICKUP_ITEM = 49  integer EVENT_UNIT_PICKUP_ITEM = 86
    integer EVENT_PLAYER_UNIT_USE_ITEM = 50  integer EVENT_UNIT_USE_ITEM = 87
    integer EVENT_PLAYER_UNIT_SPELL_CHANNEL = 272  integer EVENT_UNIT_SPELL_CHANNEL = 289
    integer EVENT_PLAYER_UNIT_SPELL_CAST = 273  integer EVENT_UNIT_SPELL_CAST = 290
    integer EVENT_PLAYER_UNIT_SPELL_EFFECT = 274  integer EVENT_UNIT_SPELL_EFFECT = 291
    integer EVENT_PLAYER_UNIT_SPELL_FINISH = 275  integer EVENT_UNIT_SPELL_FINISH = 292
    integer EVENT_PLAYER_UNIT_SPELL_ENDCAST = 276  integer EVENT_UNIT_SPELL_ENDCAST = 293

    integer bj_MAX_PLAYERS = GetBJMaxPlayers()  integer bj_MAX_PLAYER_SLOTS = bj_MAX_PLAYERS + 4
    integer PLAYER_NEUTRAL_AGGRESSIVE = bj_MAX_PLAYERS  integer bj_PLAYER_NEUTRAL_VICTIM = bj_MAX_PLAYERS + 1
    integer bj_PLAYER_NEUTRAL_EXTRA = bj_MAX_PLAYERS + 2  integer PLAYER_NEUTRAL_PASSIVE = bj_MAX_PLAYERS + 3
    real bj_TOD_DAWN = 6  real bj_TOD_DUSK = 18  real bj_MELEE_STARTING_TOD = 8  real bj_UNIT_FACING = 270
    real bj_PI = 3.14159  real bj_DEGTORAD = bj_PI / 180  real bj_RADTODEG = 180 / bj_PI  real bj_E = 2.71828
    real bj_CELLWIDTH = 128  integer bj_MAX_INVENTORY = 6  real bj_POLLED_WAIT_INTERVAL = .1  real bj_POLLED_WAIT_SKIP_THRESHOLD = 2
    integer bj_ALLIANCE_UNALLIED = 0  integer bj_ALLIANCE_UNALLIED_VISION = 1  integer bj_ALLIANCE_ALLIED = 2
    integer bj_ALLIANCE_ALLIED_VISION = 3  integer bj_ALLIANCE_ALLIED_UNITS = 4  integer bj_ALLIANCE_ALLIED_ADVUNITS = 5
    integer bj_ALLIANCE_NEUTRAL = 6  integer bj_ALLIANCE_NEUTRAL_VISION = 7
    integer bj_TIMETYPE_ADD = 0  integer bj_TIMETYPE_SET = 1  integer bj_TIMETYPE_SUB = 2
    integer bj_HEROSTAT_STR = 0  integer bj_HEROSTAT_AGI = 1  integer bj_HEROSTAT_INT = 2
    integer bj_MODIFYMETHOD_ADD = 0  integer bj_MODIFYMETHOD_SUB = 1  integer bj_MODIFYMETHOD_SET = 2
    integer bj_UNIT_STATE_METHOD_ABSOLUTE = 0  integer bj_UNIT_STATE_METHOD_RELATIVE = 1
    integer bj_UNIT_STATE_METHOD_DEFAULTS = 2  integer bj_UNIT_STATE_METHOD_MAXIMUM = 3

    integer bj_forLoopAIndex = 0  integer bj_forLoopAIndexEnd = 0  integer bj_forLoopBIndex = 0  integer bj_forLoopBIndexEnd = 0
    unit bj_lastCreatedUnit = null  unit bj_lastReplacedUnit = null  group bj_lastCreatedGroup = CreateGroup()
    timer bj_lastStartedTimer = null  hashtable bj_lastCreatedHashtable = null  gamecache bj_lastCreatedGameCache = null
    force bj_FORCE_ALL_PLAYERS = null  force array bj_FORCE_PLAYER  rect bj_mapInitialPlayableArea = null
    boolean bj_wantDestroyGroup = false  boolean bj_gameStarted = false  boolean bj_isSinglePlayer = false
endglobals

// Starting

function MarkGameStarted takes nothing returns nothing
    set bj_gameStarted = true
endfunction
function InitBlizzard takes nothing returns nothing
    local integer i = 0
    loop
        exitwhen i == bj_MAX_PLAYER_SLOTS
        set bj_FORCE_PLAYER[i] = GetForceOfPlayer(Player(i))
        set i = i + 1
    endloop
    set bj_FORCE_ALL_PLAYERS = GetPlayersMatching(null)
    set bj_isSinglePlayer = CountPlayersInForceBJ(GetPlayersByMapControl(MAP_CONTROL_USER)) == 1
    set bj_mapInitialPlayableArea = Rect(GetCameraBoundMinX() - 512, GetCameraBoundMinY() - 256, GetCameraBoundMaxX() + 512, GetCameraBoundMaxY() + 256)
    call TimerStart(CreateTimer(), 0.01, false, function MarkGameStarted)
endfunction
alias GetBJMaxPlayerSlots() = GetBJMaxPlayers() + 4
alias GetBJPlayerNeutralVictim() = GetBJMaxPlayers() + 1
alias GetBJPlayerNeutralExtra() = GetBJMaxPlayers() + 2
alias GetPlayerNeutralPassive() = GetBJMaxPlayers() + 3

// A hall and its workers. The game puts the workers between the hall and the nearest mine.
function daystep_Settle takes player p, integer hall, integer worker, integer count returns nothing
    call CreateUnit(p, hall, GetPlayerStartLocationX(p), GetPlayerStartLocationY(p), bj_UNIT_FACING)
    loop
        exitwhen count == 0
        call CreateUnit(p, worker, GetPlayerStartLocationX(p) + 64 * (count - 3), GetPlayerStartLocationY(p) - 320, bj_UNIT_FACING)
        set count = count - 1
    endloop
endfunction
function daystep_SettleOne takes nothing returns nothing
    local player p = GetEnumPlayer()
    local unit mine
    if GetPlayerRace(p) == RACE_ORC then
        call daystep_Settle(p, 'ogre', 'opeo', 5)
    elseif GetPlayerRace(p) == RACE_UNDEAD then
        call daystep_Settle(p, 'unpl', 'uaco', 3)
        call CreateUnit(p, 'ugho', GetPlayerStartLocationX(p), GetPlayerStartLocationY(p) - 400, bj_UNIT_FACING)
        set mine = FirstOfGroup(daystep_Sift(GetUnitsInRangeOfLocAll(2000, GetPlayerStartLocationLoc(p)), CreateGroup(), null, 'ngol', true))
        if mine != null then
            call CreateBlightedGoldmine(p, GetUnitX(mine), GetUnitY(mine), bj_UNIT_FACING)
            call RemoveUnit(mine)
        endif
    elseif GetPlayerRace(p) == RACE_NIGHTELF then
        call daystep_Settle(p, 'etol', 'ewsp', 5)
    else
        call daystep_Settle(p, 'htow', 'hpea', 5)
    endif
endfunction
function daystep_ClearUnit takes nothing returns nothing
    local integer side = GetPlayerId(GetOwningPlayer(GetEnumUnit()))
    if side == PLAYER_NEUTRAL_AGGRESSIVE or (side == PLAYER_NEUTRAL_PASSIVE and not IsUnitType(GetEnumUnit(), UNIT_TYPE_STRUCTURE)) then
        call RemoveUnit(GetEnumUnit())
    endif
endfunction
alias daystep_ClearOne() = ForGroup(GetUnitsInRangeOfLocAll(1500, GetPlayerStartLocationLoc(GetEnumPlayer())), function daystep_ClearUnit)
alias MeleeStartingUnits() = ForForce(GetPlayersMatching(null), function daystep_SettleOne)
alias MeleeClearExcessUnits() = ForForce(GetPlayersMatching(null), function daystep_ClearOne)
alias MeleeStartingVisibility() = SetTimeOfDay(bj_MELEE_STARTING_TOD)

// The clock, sleep and fog

alias SetTimeOfDay(hours) = SetFloatGameState(GAME_STATE_TIME_OF_DAY, hours)
alias GetTimeOfDay() = GetFloatGameState(GAME_STATE_TIME_OF_DAY)
alias UseTimeOfDayBJ(on) = SuspendTimeOfDay(not on)
alias SetTimeOfDayScalePercentBJ(percent) = SetTimeOfDayScale(percent / 100.)
alias GetTimeOfDayScalePercentBJ() = GetTimeOfDayScale() * 100
function EnableCreepSleepBJ takes boolean on returns nothing
    call SetPlayerFlagBJ(PLAYER_STATE_NO_CREEP_SLEEP, not on, Player(PLAYER_NEUTRAL_AGGRESSIVE))
    if not on then
        call WakePlayerUnits(Player(PLAYER_NEUTRAL_AGGRESSIVE))
    endif
endfunction
alias UnitSetCanSleepBJ(u, on) = UnitAddSleep(u, on)
alias UnitCanSleepBJ(u) = UnitCanSleep(u)
alias UnitIsSleepingBJ(u) = UnitIsSleeping(u)
alias UnitWakeUpBJ(u) = UnitWakeUp(u)
alias FogEnableOff() = FogEnable(false)
alias CreateFogModifierRectBJ(on) = on and FogModifierStart(null)
alias CreateFogModifierRadiusLocBJ(on) = on and FogModifierStart(null)
alias CinematicModeBJ(on) = FogEnable(not on)
alias CinematicModeExBJ(on) = FogEnable(not on)

// Triggers, timers and waits

function ConditionalTriggerExecute takes trigger t returns nothing
    if TriggerEvaluate(t) then
        call TriggerExecute(t)
    endif
endfunction
function TriggerExecuteBJ takes trigger t, boolean checks returns boolean
    if checks and not TriggerEvaluate(t) then
        return false
    endif
    call TriggerExecute(t)
    return true
endfunction
function TriggerRegisterAnyUnitEventBJ takes trigger t, playerunitevent e returns nothing
    local integer i = 0
    loop
        exitwhen i == bj_MAX_PLAYER_SLOTS
        call TriggerRegisterPlayerUnitEvent(t, Player(i), e, null)
        set i = i + 1
    endloop
endfunction
function daystep_Region takes rect r returns region
    local region made = CreateRegion()
    call RegionAddRect(made, r)
    return made
endfunction
alias PostTriggerExecuteBJ(t, checks) = (not checks or TriggerEvaluate(t)) and TriggerRegisterTimerEvent(t, 0, false)
alias QueuedTriggerAddBJ(t, checks) = TriggerExecuteBJ(t, checks)
alias TriggerRegisterGameStateEventTimeOfDay(t, op, hours) = TriggerRegisterGameStateEvent(t, GAME_STATE_TIME_OF_DAY, op, hours)
alias TriggerRegisterTimerEventSingle(t, seconds) = TriggerRegisterTimerEvent(t, seconds, false)
alias TriggerRegisterTimerEventPeriodic(t, seconds) = TriggerRegisterTimerEvent(t, seconds, true)
alias TriggerRegisterTimerExpireEventBJ(t, timer) = TriggerRegisterTimerExpireEvent(t, timer)
alias TriggerRegisterPlayerUnitEventSimple(t, p, e) = TriggerRegisterPlayerUnitEvent(t, p, e, null)
alias TriggerRegisterPlayerEventAllianceChanged(t, p) = TriggerRegisterPlayerEvent(t, p, EVENT_PLAYER_ALLIANCE_CHANGED)
alias TriggerRegisterPlayerAllianceChange(t, p) = TriggerRegisterPlayerEventAllianceChanged(t, p)
alias TriggerRegisterPlayerSelectionEventBJ(t, p) = TriggerRegisterPlayerUnitEvent(t, p, EVENT_PLAYER_UNIT_SELECTED, null)
alias TriggerRegisterPlayerEventLeave(t, p) = TriggerRegisterPlayerEvent(t, p, EVENT_PLAYER_LEAVE)
alias TriggerRegisterPlayerEventEndCinematic(t, p) = TriggerRegisterPlayerEvent(t, p, EVENT_PLAYER_END_CINEMATIC)
alias TriggerRegisterEnterRectSimple(t, r) = TriggerRegisterEnterRegion(t, daystep_Region(r), null)
alias TriggerRegisterLeaveRectSimple(t, r) = TriggerRegisterLeaveRegion(t, daystep_Region(r), null)
alias TriggerRegisterEnterRegionSimple(t, r) = TriggerRegisterEnterRegion(t, r, null)
alias TriggerRegisterLeaveRegionSimple(t, r) = TriggerRegisterLeaveRegion(t, r, null)
alias TriggerRegisterUnitInRangeSimple(t, range, u) = TriggerRegisterUnitInRange(t, u, range, null)
alias TriggerRegisterDistanceBetweenUnits(t, u, filter, range) = TriggerRegisterUnitInRange(t, u, range, filter)
alias TriggerRegisterUnitLifeEvent(t, u, op, life) = TriggerRegisterUnitStateEvent(t, u, UNIT_STATE_LIFE, op, life)
function StartTimerBJ takes timer t, boolean repeats, real seconds returns timer
    call TimerStart(t, seconds, repeats, null)
    set bj_lastStartedTimer = t
    return t
endfunction
function PauseTimerBJ takes boolean pauses, timer t returns nothing
    if pauses then
        call PauseTimer(t)
    else
        call ResumeTimer(t)
    endif
endfunction
alias CreateTimerBJ(repeats, seconds) = StartTimerBJ(CreateTimer(), repeats, seconds)
alias GetLastCreatedTimerBJ() = bj_lastStartedTimer
alias DestroyTimerBJ(t) = DestroyTimer(t)
function daystep_Speak takes sound s, integer how, real seconds returns nothing
    local real length = 5
    if s != null and how != bj_TIMETYPE_SET then
        set length = GetSoundDuration(s) / 1000.
    endif
    call PolledWait(daystep_Pick(how == bj_TIMETYPE_SET, seconds, length + seconds * (1 - how)))
endfunction
alias TransmissionFromUnitWithNameBJ(f, u, name, s, text, how, seconds, waits) = waits and daystep_Speak(s, how, seconds)
alias TransmissionFromUnitTypeWithNameBJ(f, p, id, name, l, s, text, how, seconds, waits) = waits and daystep_Speak(s, how, seconds)
alias WaitTransmissionDuration(s, how, seconds) = daystep_Speak(s, how, seconds)
alias TriggerWaitForSound(s, offset) = TriggerSleepAction(GetSoundDuration(s) / 1000. - offset)
alias WaitForSoundBJ(s, offset) = TriggerWaitForSound(s, offset)

// Numbers and tables

function daystep_Pick takes boolean first, handle a, handle b returns handle
    if first then
        return a
    endif
    return b
endfunction
function InitHashtableBJ takes nothing returns hashtable
    set bj_lastCreatedHashtable = InitHashtable()
    return bj_lastCreatedHashtable
endfunction
function InitGameCacheBJ takes string file returns gamecache
    set bj_lastCreatedGameCache = InitGameCache(file)
    return bj_lastCreatedGameCache
endfunction
alias GetLastCreatedHashtableBJ() = bj_lastCreatedHashtable
alias GetLastCreatedGameCacheBJ() = bj_lastCreatedGameCache
alias FlushChildHashtableBJ(row, table) = FlushChildHashtable(table, row)
alias FlushParentHashtableBJ(table) = FlushParentHashtable(table)
alias FlushStoredMissionBJ(row, cache) = FlushStoredMission(cache, row)
alias FlushGameCacheBJ(cache) = FlushGameCache(cache)
alias IntegerTertiaryOp(first, a, b) = daystep_Pick(first, a, b)
alias GetForLoopIndexA() = bj_forLoopAIndex
alias GetForLoopIndexB() = bj_forLoopBIndex
alias GetBooleanAnd(a, b) = a and b
alias GetBooleanOr(a, b) = a or b
alias DoNothing() = null
alias RAbsBJ(a) = RMaxBJ(a, -a)
alias IAbsBJ(a) = IMaxBJ(a, -a)
alias Deg2Rad(degrees) = degrees * bj_DEGTORAD
alias Rad2Deg(radians) = radians * bj_RADTODEG
alias SinBJ(degrees) = Sin(Deg2Rad(degrees))
alias CosBJ(degrees) = Cos(Deg2Rad(degrees))
alias Atan2BJ(y, x) = Rad2Deg(Atan2(y, x))
alias GetRandomDirectionDeg() = GetRandomReal(0, 360)
alias GetRandomPercentageBJ() = GetRandomReal(0, 100)
alias SubStringBJ(text, first, last) = SubString(text, first - 1, last)
alias GetHandleIdBJ(h) = GetHandleId(h)
alias StringHashBJ(text) = StringHash(text)

// Places

alias GetPlayableMapRect() = bj_mapInitialPlayableArea
alias GetEntireMapRect() = GetWorldBounds()
alias GetRectCenterX(r) = (GetRectMinX(r) + GetRectMaxX(r)) / 2
alias GetRectCenterY(r) = (GetRectMinY(r) + GetRectMaxY(r)) / 2
alias GetRectCenter(r) = Location(GetRectCenterX(r), GetRectCenterY(r))
alias GetRectWidthBJ(r) = GetRectMaxX(r) - GetRectMinX(r)
alias GetRectHeightBJ(r) = GetRectMaxY(r) - GetRectMinY(r)
alias GetRandomLocInRect(r) = Location(GetRandomReal(GetRectMinX(r), GetRectMaxX(r)), GetRandomReal(GetRectMinY(r), GetRectMaxY(r)))
alias RectFromLoc(a, b) = Rect(GetLocationX(a), GetLocationY(a), GetLocationX(b), GetLocationY(b))
alias RectFromCenterSizeBJ(l, w, h) = Rect(GetLocationX(l) - w / 2., GetLocationY(l) - h / 2., GetLocationX(l) + w / 2., GetLocationY(l) + h / 2.)
alias OffsetLocation(l, x, y) = Location(GetLocationX(l) + x, GetLocationY(l) + y)
alias PolarProjectionBJ(l, far, degrees) = OffsetLocation(l, far * CosBJ(degrees), far * SinBJ(degrees))
alias daystep_Length(x, y) = SquareRoot(x * x + y * y)
alias DistanceBetweenPoints(a, b) = daystep_Length(GetLocationX(b) - GetLocationX(a), GetLocationY(b) - GetLocationY(a))
alias AngleBetweenPoints(a, b) = Atan2BJ(GetLocationY(b) - GetLocationY(a), GetLocationX(b) - GetLocationX(a))
alias RectContainsCoords(r, x, y) = IsPointInRegion(r, x, y)
alias IsLocationInRegion(r, l) = IsPointInRegion(r, GetLocationX(l), GetLocationY(l))
alias IsUnitInRegion(r, u) = IsPointInRegion(r, GetUnitX(u), GetUnitY(u))
alias RectContainsLoc(r, l) = IsLocationInRegion(r, l)
alias RectContainsUnit(r, u) = IsUnitInRegion(r, u)
alias GetStartLocationLoc(i) = Location(GetStartLocationX(i), GetStartLocationY(i))
alias GetPlayerStartLocationX(p) = GetStartLocationX(GetPlayerStartLocation(p))
alias GetPlayerStartLocationY(p) = GetStartLocationY(GetPlayerStartLocation(p))
alias GetPlayerStartLocationLoc(p) = GetStartLocationLoc(GetPlayerStartLocation(p))
alias ForcePlayerStartLocation(p, i) = SetPlayerStartLocation(p, i)

// Units

function CreateUnitAtLocSaveLast takes player p, integer id, location l, real facing returns unit
    set bj_lastCreatedUnit = CreateUnitAtLoc(p, id, l, facing)
    return bj_lastCreatedUnit
endfunction
function CreateNUnitsAtLoc takes integer count, integer id, player p, location l, real facing returns group
    call GroupClear(bj_lastCreatedGroup)
    loop
        exitwhen count <= 0
        call GroupAddUnit(bj_lastCreatedGroup, CreateUnitAtLocSaveLast(p, id, l, facing))
        set count = count - 1
    endloop
    return bj_lastCreatedGroup
endfunction
function ReplaceUnitBJ takes unit old, integer id, integer how returns unit
    local unit u = CreateUnit(GetOwningPlayer(old), id, GetUnitX(old), GetUnitY(old), GetUnitFacing(old))
    if how == bj_UNIT_STATE_METHOD_RELATIVE and UnitAlive(old) then
        call SetUnitLifePercentBJ(u, GetUnitLifePercent(old))
    elseif how == bj_UNIT_STATE_METHOD_ABSOLUTE then
        call SetWidgetLife(u, GetWidgetLife(old))
    endif
    call RemoveUnit(old)
    set bj_lastReplacedUnit = u
    return u
endfunction
function ModifyHeroStat takes integer which, unit u, integer how, integer amount returns nothing
    if which == bj_HEROSTAT_STR then
        call SetHeroStr(u, daystep_Pick(how == bj_MODIFYMETHOD_SET, amount, GetHeroStr(u, false) + amount * (1 - 2 * how)), true)
    endif
endfunction
alias CreateNUnitsAtLocFacingLocBJ(count, id, p, l, at) = CreateNUnitsAtLoc(count, id, p, l, AngleBetweenPoints(l, at))
alias CreateBlightedGoldmine(p, x, y, facing) = CreateUnit(p, 'ugol', x, y, facing)
alias GetLastCreatedUnit() = bj_lastCreatedUnit
alias GetLastReplacedUnitBJ() = bj_lastReplacedUnit
alias GetKillingUnitBJ() = GetKillingUnit()
alias ExplodeUnitBJ(u) = KillUnit(u)
alias ShowUnitHide(u) = ShowUnit(u, false)
alias ShowUnitShow(u) = ShowUnit(u, true)
alias IsUnitHiddenBJ(u) = IsUnitHidden(u)
alias UnitApplyTimedLifeBJ(seconds, buff, u) = UnitApplyTimedLife(u, buff, seconds)
alias IsUnitAliveBJ(u) = UnitAlive(u)
alias IsUnitDeadBJ(u) = not UnitAlive(u)
alias GetUnitStateSwap(state, u) = GetUnitState(u, state)
alias GetUnitLifePercent(u) = 100 * GetUnitState(u, UNIT_STATE_LIFE) / RMaxBJ(GetUnitState(u, UNIT_STATE_MAX_LIFE), 1)
alias BlzGetUnitMaxHP(u) = R2I(GetUnitState(u, UNIT_STATE_MAX_LIFE))
alias SetUnitLifeBJ(u, life) = SetWidgetLife(u, life)
alias SetUnitLifePercentBJ(u, percent) = SetWidgetLife(u, GetUnitState(u, UNIT_STATE_MAX_LIFE) * percent / 100)
alias SetHeroLevelBJ(u, level) = SetHeroLevel(u, level)
alias GetUnitLoc(u) = Location(GetUnitX(u), GetUnitY(u))
alias IsUnitInRange(u, other, range) = IsUnitInRangeXY(u, GetUnitX(other), GetUnitY(other), range)
alias SetUnitPositionLocFacingBJ(u, l) = SetUnitPositionLoc(u, l)
alias SetUnitPositionLocFacingLocBJ(u, l) = SetUnitPositionLoc(u, l)
alias SetUnitFacingTimed(u, facing) = SetUnitFacing(u, facing)
alias BlzSetUnitFacingEx(u, facing) = SetUnitFacing(u, facing)
alias PauseUnit(u, on) = SetUnitPaused(u, on)
alias PauseUnitBJ(on, u) = SetUnitPaused(u, on)
alias IsUnitPaused(u) = GetUnitPaused(u) != false
alias IssueImmediateOrderBJ(u, order) = IssueImmediateOrder(u, order)
alias IssuePointOrderLocBJ(u, order, l) = IssuePointOrderLoc(u, order, l)
alias GroupImmediateOrderBJ(g, order) = GroupImmediateOrder(g, order)
alias GroupPointOrderLocBJ(g, order, l) = GroupPointOrderLoc(g, order, l)
alias IssueTargetOrderBJ(u, order, target) = IssueTargetOrder(u, order, target)
alias GetIssuedOrderIdBJ() = GetIssuedOrderId()
alias String2OrderIdBJ(order) = OrderId(order)
alias UnitAddAbilityBJ(id, u) = UnitAddAbility(u, id)
alias UnitRemoveAbilityBJ(id, u) = UnitRemoveAbility(u, id)
alias UnitRemoveBuffBJ(id, u) = UnitRemoveAbility(u, id)
alias UnitHasBuffBJ(u, id) = GetUnitAbilityLevel(u, id) > 0
alias GetUnitAbilityLevelSwapped(id, u) = GetUnitAbilityLevel(u, id)
alias SetUnitAbilityLevelSwapped(id, u, level) = SetUnitAbilityLevel(u, id, level)
alias IncUnitAbilityLevel(u, id) = SetUnitAbilityLevel(u, id, GetUnitAbilityLevel(u, id) + 1)
alias DecUnitAbilityLevel(u, id) = SetUnitAbilityLevel(u, id, GetUnitAbilityLevel(u, id) - 1)
alias IncUnitAbilityLevelSwapped(id, u) = IncUnitAbilityLevel(u, id)
alias DecUnitAbilityLevelSwapped(id, u) = DecUnitAbilityLevel(u, id)
alias SetUnitAcquireRangeBJ(u, range) = SetUnitAcquireRange(u, range)
alias BlzSetUnitRealFieldBJ(u, field, value) = BlzSetUnitRealField(u, field, value)
alias IsUnitOwnedByPlayer(u, p) = GetOwningPlayer(u) == p
alias IsUnitInForce(u, f) = IsPlayerInForce(GetOwningPlayer(u), f)
alias IsUnitAlly(u, p) = IsPlayerAlly(p, GetOwningPlayer(u))
alias IsUnitEnemy(u, p) = u != null and IsPlayerEnemy(p, GetOwningPlayer(u))

// Groups

function daystep_Near takes real range, location l, boolexpr filter returns group
    local group g = CreateGroup()
    call GroupEnumUnitsInRangeOfLoc(g, l, range, filter)
    return g
endfunction
function GetUnitsInRectMatching takes rect r, boolexpr filter returns group
    local group g = CreateGroup()
    call GroupEnumUnitsInRect(g, r, filter)
    return g
endfunction
function GetUnitsOfPlayerMatching takes player p, boolexpr filter returns group
    local group g = CreateGroup()
    call GroupEnumUnitsOfPlayer(g, p, filter)
    return g
endfunction
// Adds to `to` those of `from` that have this owner and kind. `null` and 0 stand for any.
function daystep_Sift takes group from, group to, player p, integer id, boolean living returns group
    local integer i = 0
    local unit u
    loop
        exitwhen i >= BlzGroupGetSize(from)
        set u = BlzGroupUnitAt(from, i)
        if (p == null or GetOwningPlayer(u) == p) and (id == 0 or GetUnitTypeId(u) == id) and (not living or UnitAlive(u)) then
            call GroupAddUnit(to, u)
        endif
        set i = i + 1
    endloop
    return to
endfunction
function GetUnitsOfTypeIdAll takes integer id returns group
    local group g = CreateGroup()
    local integer i = 0
    loop
        exitwhen i == bj_MAX_PLAYER_SLOTS
        call daystep_Sift(GetUnitsOfPlayerAll(Player(i)), g, null, id, false)
        set i = i + 1
    endloop
    return g
endfunction
function GroupRemoveGroup takes group gone, group from returns nothing
    local integer i = BlzGroupGetSize(gone)
    loop
        exitwhen i <= 0
        set i = i - 1
        call GroupRemoveUnit(from, BlzGroupUnitAt(gone, i))
    endloop
endfunction
alias GetUnitsInRangeOfLocMatching(range, l, filter) = daystep_Near(range, l, filter)
alias GetUnitsInRangeOfLocAll(range, l) = daystep_Near(range, l, null)
alias GetUnitsInRectAll(r) = GetUnitsInRectMatching(r, null)
alias GetUnitsOfPlayerAll(p) = GetUnitsOfPlayerMatching(p, null)
alias GetUnitsInRectOfPlayer(r, p) = daystep_Sift(GetUnitsInRectAll(r), CreateGroup(), p, 0, false)
alias GetUnitsOfPlayerAndTypeId(p, id) = daystep_Sift(GetUnitsOfPlayerAll(p), CreateGroup(), null, id, false)
alias CountLivingPlayerUnitsOfTypeId(id, p) = BlzGroupGetSize(daystep_Sift(GetUnitsOfPlayerAll(p), CreateGroup(), null, id, true))
alias GroupAddGroup(from, to) = daystep_Sift(from, to, null, 0, false)
alias GetLastCreatedGroup() = GroupAddGroup(bj_lastCreatedGroup, CreateGroup())
alias CountUnitsInGroup(g) = BlzGroupGetSize(g)
alias IsUnitGroupEmptyBJ(g) = BlzGroupGetSize(g) == 0
alias IsUnitGroupDeadBJ(g) = BlzGroupGetSize(daystep_Sift(g, CreateGroup(), null, 0, true)) == 0
alias GroupPickRandomUnit(g) = BlzGroupUnitAt(g, GetRandomInt(0, IMaxBJ(BlzGroupGetSize(g) - 1, 0)))
alias GroupAddUnitSimple(u, g) = GroupAddUnit(g, u)
alias GroupRemoveUnitSimple(u, g) = GroupRemoveUnit(g, u)
alias ForGroupBJ(g, action) = ForGroup(g, action)

// Players

function GetForceOfPlayer takes player p returns force
    local force f = CreateForce()
    call ForceAddPlayer(f, p)
    return f
endfunction
function GetPlayersMatching takes boolexpr filter returns force
    local force f = CreateForce()
    call ForceEnumPlayers(f, filter)
    return f
endfunction
function GetPlayersAllies takes player p returns force
    local force f = CreateForce()
    call ForceEnumAllies(f, p, null)
    return f
endfunction
function GetPlayersEnemies takes player p returns force
    local force f = CreateForce()
    call ForceEnumEnemies(f, p, null)
    return f
endfunction
function GetPlayersByMapControl takes mapcontrol control returns force
    local force f = CreateForce()
    local integer i = 0
    loop
        exitwhen i == bj_MAX_PLAYERS
        if GetPlayerController(Player(i)) == control then
            call ForceAddPlayer(f, Player(i))
        endif
        set i = i + 1
    endloop
    return f
endfunction
function SetPlayerAllianceStateBJ takes player p, player other, integer state returns nothing
    call SetPlayerAllianceStateAllyBJ(p, other, state >= bj_ALLIANCE_ALLIED)
    call SetPlayerAllianceStateVisionBJ(p, other, ModuloInteger(state, 2) == 1 or state == bj_ALLIANCE_ALLIED_UNITS)
endfunction
function SetForceAllianceStateBJ takes force from, force to, integer state returns nothing
    local integer i = 0
    loop
        exitwhen i == bj_MAX_PLAYERS * bj_MAX_PLAYERS
        if IsPlayerInForce(Player(i / bj_MAX_PLAYERS), from) and IsPlayerInForce(Player(i % bj_MAX_PLAYERS), to) then
            call SetPlayerAllianceStateBJ(Player(i / bj_MAX_PLAYERS), Player(i % bj_MAX_PLAYERS), state)
        endif
        set i = i + 1
    endloop
endfunction
alias IsPlayerSlotState(p, state) = GetPlayerSlotState(p) == state
alias GetPlayersAll() = bj_FORCE_ALL_PLAYERS
alias ForceAddPlayerSimple(p, f) = ForceAddPlayer(f, p)
alias ForceRemovePlayerSimple(p, f) = ForceRemovePlayer(f, p)
alias BlzForceHasPlayer(f, p) = IsPlayerInForce(p, f)
alias ConvertedPlayer(number) = Player(number - 1)
alias GetConvertedPlayerId(p) = GetPlayerId(p) + 1
alias IsPlayerEnemy(p, other) = not IsPlayerAlly(p, other)
alias SetPlayerAllianceBJ(p, which, on, other) = SetPlayerAlliance(p, other, which, on)
alias SetPlayerAllianceStateAllyBJ(p, other, on) = SetPlayerAlliance(p, other, ALLIANCE_PASSIVE, on)
alias SetPlayerAllianceStateVisionBJ(p, other, on) = SetPlayerAlliance(p, other, ALLIANCE_SHARED_VISION, on)
alias SetPlayerStateBJ(p, state, value) = SetPlayerState(p, state, value)
alias SetPlayerFlagBJ(state, on, p) = SetPlayerState(p, state, daystep_Pick(on, 1, 0))
alias AdjustPlayerStateBJ(gain, p, state) = SetPlayerState(p, state, GetPlayerState(p, state) + gain)
alias AdjustPlayerStateSimpleBJ(p, state, gain) = AdjustPlayerStateBJ(gain, p, state)
alias SetPlayerHandicapBJ(p, percent) = SetPlayerHandicap(p, percent / 100.)
alias SetPlayerTechResearchedSwap(id, level, p) = SetPlayerTechResearched(p, id, level)
alias AddPlayerTechResearched(p, id, levels) = SetPlayerTechResearched(p, id, GetPlayerTechCount(p, id) + levels)
alias GetPlayerTechCountSimple(id, p) = GetPlayerTechCount(p, id)
alias GetPlayerTechResearched(p, id) = GetPlayerTechCount(p, id) > 0
