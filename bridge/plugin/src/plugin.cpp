// Joins the processor and the session to DPF.
#include "DistrhoPluginUtils.hpp"
#include "audio/processor.hpp"
#include "instance.hpp"

namespace descant {
namespace {

using namespace DISTRHO;

Format hostFormat() {
    const std::string name = getPluginFormatName();
    return name == "LV2" ? Format::lv2 : name == "VST3" ? Format::vst3 : Format::clapOrAu;
}

HostTime hostTime(const TimePosition& position) {
    const auto& bbt = position.bbt;
    const Meter meter{static_cast<int>(bbt.beatsPerBar), static_cast<int>(bbt.beatType)};
    if (!bbt.valid || meter.count < 1 || meter.unit < 1) return {};
    return {position.playing,
            static_cast<int64_t>(position.frame),
            bbt.bar - 1,
            bbt.beat - 1 + bbt.tick / bbt.ticksPerBeat,
            meter,
            bbt.beatsPerMinute};
}

class DescantPlugin final : public Instance, NoteOutput {
    const char* getLabel() const override { return "Descant"; }
    const char* getDescription() const override { return "A MIDI co-writer: it continues your clip and adds parts."; }
    const char* getMaker() const override { return "Descant"; }
    const char* getLicense() const override { return "MIT"; }
    uint32_t getVersion() const override { return d_version(DESCANT_VERSION); }
    int64_t getUniqueId() const override { return d_cconst('D', 's', 'c', '1'); }

    void initAudioPort(bool input, uint32_t index, AudioPort& port) override {
        port.groupId = kPortGroupStereo;
        Plugin::initAudioPort(input, index, port);
    }

    void initParameter(uint32_t index, Parameter& parameter) override {
        const auto param = static_cast<Param>(index);
        if (param == Param::bypass) return parameter.initDesignation(kParameterDesignationBypass);
        const ParamSpec& spec = specOf(param);
        parameter.symbol = spec.symbol;
        parameter.name = spec.name;
        parameter.ranges = {spec.initial, spec.lowest, spec.highest};
        parameter.hints = param == Param::status || param == Param::take ? kParameterIsOutput : kParameterIsAutomatable;
        if (spec.isWhole()) parameter.hints |= kParameterIsInteger;
        if (spec.kind == ParamSpec::toggle) parameter.hints |= kParameterIsBoolean;
        if (spec.choices.empty()) return;

        auto& choices = parameter.enumValues;
        choices.count = static_cast<uint8_t>(spec.choices.size());
        choices.restrictedMode = true;
        choices.values = new ParameterEnumerationValue[choices.count];  // DPF frees them
        for (uint8_t choice = 0; choice < choices.count; ++choice)
            choices.values[choice] = {static_cast<float>(choice), spec.choices[choice].c_str()};
    }

    float getParameterValue(uint32_t index) const override {
        return exchange.parameters.get(static_cast<Param>(index));
    }
    void setParameterValue(uint32_t index, float value) override {
        exchange.parameters.set(static_cast<Param>(index), value);
    }

    void initState(uint32_t, State& state) override {
        state.key = "project";
        state.hints = kStateIsOnlyForDSP;
    }
    String getState(const char*) const override { return String(session.save().c_str()); }
    void setState(const char*, const char* value) override { session.restore(value); }

    void activate() override { link.start(); }

    void run(const float**, float** outputs, uint32_t frames, const MidiEvent* events, uint32_t count) override {
        if (format_ == Format::vst3)
            for (const int side : {0, 1}) std::fill_n(outputs[side], frames, 0.0f);
        processor_.begin(hostTime(getTimePosition()), frames, getSampleRate());
        for (const MidiEvent* event = events; event != events + count; ++event)
            if (processor_.hear(event->frame, event->data, event->size)) writeMidiEvent(*event);
        processor_.finish();
    }

    bool send(const NoteEvent& note) override {
        return write(note.frame, (note.velocity ? kNoteOn : kNoteOff) | note.channel, note.pitch, note.velocity);
    }

    void control(int channel, int controller, int value) override { write(0, kControl | channel, controller, value); }

    bool write(uint32_t frame, uint8_t status, uint8_t first, uint8_t second) {
        return writeMidiEvent({frame, 3, {status, first, second}, nullptr});
    }

    const Format format_ = hostFormat();
    Processor processor_{format_, exchange, *this};
};

}  // namespace
}  // namespace descant

DISTRHO::Plugin* DISTRHO::createPlugin() { return new descant::DescantPlugin(); }
