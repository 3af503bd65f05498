// What DPF reads to build each format. Hosts find the plugin of a saved song by these ids: never change them.
#pragma once

#define DISTRHO_PLUGIN_NAME "Descant"
#define DISTRHO_PLUGIN_BRAND "Descant"
#define DISTRHO_PLUGIN_URI "urn:descant:plugin"
#define DISTRHO_PLUGIN_CLAP_ID "descant.plugin"
#define DISTRHO_PLUGIN_BRAND_ID Dsct
#define DISTRHO_PLUGIN_UNIQUE_ID Dsc1

#define DISTRHO_PLUGIN_AU_TYPE aumi
#define DISTRHO_PLUGIN_CLAP_FEATURES "note-effect", "utility"
#define DISTRHO_PLUGIN_LV2_CATEGORY "lv2:MIDIPlugin"
#define DISTRHO_PLUGIN_VST3_CATEGORIES "Instrument|Tools"

// VST3 has no MIDI effects: there the plugin is an instrument, with silent outputs.
#define DISTRHO_PLUGIN_NUM_INPUTS 0
#ifdef DISTRHO_PLUGIN_TARGET_VST3
#define DISTRHO_PLUGIN_NUM_OUTPUTS 2
#else
#define DISTRHO_PLUGIN_NUM_OUTPUTS 0
#endif

#define DISTRHO_PLUGIN_IS_RT_SAFE 1
#define DISTRHO_PLUGIN_WANT_MIDI_INPUT 1
#define DISTRHO_PLUGIN_WANT_MIDI_OUTPUT 1
#define DISTRHO_PLUGIN_WANT_TIMEPOS 1
#define DISTRHO_PLUGIN_WANT_STATE 1
#define DISTRHO_PLUGIN_WANT_FULL_STATE 1

#define DISTRHO_PLUGIN_HAS_UI 1
#define DISTRHO_PLUGIN_WANT_DIRECT_ACCESS 1
#define DISTRHO_UI_USE_NANOVG 1
#define DISTRHO_UI_FILE_BROWSER 0
#define DISTRHO_UI_DEFAULT_WIDTH 720
#define DISTRHO_UI_DEFAULT_HEIGHT 420
